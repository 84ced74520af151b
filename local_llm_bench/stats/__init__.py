"""From scores and votes to intervals, tests, ratings and a verdict."""
