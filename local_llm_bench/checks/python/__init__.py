"""Run a model's Python against tests. docs/safety.md says what is and is not protected.

`launch` and `os_sandbox` run here. `child`, `limits`, `extract` and `runner` run in the process
that is started for each answer, so they import as little as they can.
"""
