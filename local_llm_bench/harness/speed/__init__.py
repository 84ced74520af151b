"""The speed protocol: how fast a model is, measured the same way every time."""
