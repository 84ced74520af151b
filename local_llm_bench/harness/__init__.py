"""Filling in a result: plan, run, grade and resume."""
