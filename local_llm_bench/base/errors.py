"""Problems that reach the user as one line, each with its exit status."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator


class BenchError(Exception):
    """The message names the cause and, where there is one, the fix."""

    exit_status = 1


class InputError(BenchError):
    """Bad usage or bad input."""

    exit_status = 2


class NotFoundError(InputError):
    """The named run, result or file does not exist."""


class StorageError(BenchError):
    """The runs folder cannot be written."""

    exit_status = 2


class NoServerError(BenchError):
    """A model server cannot be reached."""

    exit_status = 3


@contextlib.contextmanager
def reading_saved(name: str) -> Iterator[None]:
    """Turn a crash on a record's unchecked parts, such as its notes, into an InputError."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        raise InputError(f"{name} cannot be read ({error!r}). Was it edited by hand?") from error


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.5) -> str:
    """A sentence that suggests the nearest known word, with a space before it; or nothing."""
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word[:100].lower(), spellings, n=1, cutoff=cutoff)
    return f" Did you mean {spellings[nearest[0]]}?" if nearest else ""
