"""Grading one answer. Import nothing here: the sandboxed child process imports through it."""
