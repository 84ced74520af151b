"""A scratch folder that a model works in: its tools, their text form, and what is left after."""
