"""What the property tests share: how long they search, and how time and memory are held to account.

scripts/test -m hypothesis                                # the same few examples each time
scripts/test -m hypothesis --hypothesis-profile long      # many, and new ones each time
"""

import gc
import sys
import time

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

GROWTH = 8
MEMORY_CAP = 1024**3


def register_profiles():
    patient = {"deadline": None, "suppress_health_check": list(HealthCheck), "database": None}
    settings.register_profile("quick", max_examples=50, derandomize=True, **patient)
    settings.register_profile("long", max_examples=2000, print_blob=True, **patient)
    settings.load_profile("quick")


def effort(quick, long):
    """For a test that searches without hypothesis: how far to go under the profile in use."""
    return quick if settings().derandomize else long


def soup(pieces, most=40):
    """Texts made of a parser's own tokens, with a little of anything between them."""
    piece = st.sampled_from(list(pieces))
    return st.lists(st.one_of(piece, piece, piece, st.text(max_size=3)), max_size=most).map("".join)


def assert_linear(parse, make, size=2000):
    """`parse(make(n))` must not slow down faster than `n` grows. Only CPU time counts."""

    def seconds(count):
        given = make(count)
        gc.disable()  # one full collection of the test run's objects can take longer than this
        try:
            began = time.process_time()
            parse(given)
            return time.process_time() - began
        finally:
            gc.enable()

    seconds(1)  # compiles patterns and fills caches
    small, large = seconds(size), seconds(size * GROWTH)
    assert large < 3 * GROWTH * small + 0.05, f"{small:.3f} s became {large:.3f} s"


def capped(limit=MEMORY_CAP):
    """Options for `spawn` under which the program has only this many bytes to allocate."""
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces a cap on memory.")
    import resource

    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))}
