"""Suites that are tables: a row is a case."""
