"""Run a model's Python against tests. docs/code.md says what is and is not protected.

`launch` and `walls` run in this process. `child`, `limits`, `program` and `trial` run in the one
that is started for each answer, so they import as little as they can.
"""
