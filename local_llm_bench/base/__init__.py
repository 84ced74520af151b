"""Helpers that know nothing of models: errors, files, JSON and wording."""
