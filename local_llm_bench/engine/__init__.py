"""Running a mode: a request becomes a task, whose asks become calls."""
