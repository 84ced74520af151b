"""What is saved, and how."""
