"""Reading a plan: which of its lines make up each subtask."""
