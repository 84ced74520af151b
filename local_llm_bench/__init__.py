"""Compare local models, alone or in teams."""

__version__ = "0.1.0"
