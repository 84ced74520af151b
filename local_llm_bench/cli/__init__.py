"""Flags and the terminal. Import nothing here, so that --help is quick."""
