"""The programs as the terminal shows them."""
