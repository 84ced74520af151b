"""Talking to model servers, and knowing their models."""
