"""Labelled fields: reading them from a reply, comparing their values, and picking the commonest."""
