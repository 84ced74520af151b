"""The process that runs one answer: it reads its job, limits itself and reports a verdict."""

from __future__ import annotations

import builtins
import json
import os
import random
import sys

from local_llm_bench.checks.python import limits
from local_llm_bench.checks.python.runner import TestRunner


def main() -> None:
    order = json.loads(sys.stdin.read())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ.clear()
    random.seed(0)
    vars(builtins).update(exit=sys.exit, quit=sys.exit)  # python -S leaves these out
    # Held here, so that an answer which redirects its output does not lose the verdict.
    channel, write, leave, token = os.dup(1), os.write, os._exit, order.pop("token")

    def end(passed: bool | None, reason: str) -> None:
        line = " ".join(reason.encode(errors="replace").decode().splitlines())
        write(channel, f"{token}{json.dumps([passed, line])}\n".encode())
        leave(0)

    def past_a_limit(passed: bool | None, reason: str) -> None:
        if trial.is_reading:
            end(None, f"the answer is too long to read: that {reason}")
        end(passed, reason)

    trial = TestRunner(order["function"], order["tests"], order["starter"])
    limits.watch(order["cpu_seconds"], order["wall_seconds"], order["memory_mb"], past_a_limit)
    limits.restrict(order["cpu_seconds"], order["memory_mb"], order["output_mb"])
    write(channel, f"{token}\n".encode())  # from here on, a fault is the answer's
    try:
        end(*trial.run(order["blocks"]))
    except MemoryError:
        pass  # leaving this block frees what the answer held
    except Exception as error:
        end(None, f"the test runner failed: {error!r:.200}")
    past_a_limit(False, limits.out_of_memory(order["memory_mb"]))
