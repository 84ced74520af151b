"""Builders for the view tree. static/run.css styles them, on the page and in reports alike."""
