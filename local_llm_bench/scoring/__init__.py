"""Suites, checks and statistics: all that turns runs into a scorecard."""
