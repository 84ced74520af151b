"""Removing a server's key from whatever it sends back, so that the key is never saved or shown."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from local_llm_bench.backends.interface import Chunk

_T = TypeVar("_T")

_HIDDEN = "<key>"
_SHORTEST_SECRET = 8  # a shorter key, such as "none" or "1234", may be part of an honest answer


class Redactor:
    def __init__(self, key: str) -> None:
        self._key = key
        self._is_long_enough = len(key) >= _SHORTEST_SECRET

    def redact(self, value: _T) -> _T:
        cleaned: _T = self._clean(value) if self._is_long_enough else value
        return cleaned

    def redact_error(self, message: str) -> str:
        """Hides long parts of the key too, since a message may have shortened or escaped it."""
        size = min(len(self._key), _SHORTEST_SECRET)
        hidden = {
            position
            for start in range(len(message) - size + 1)
            if message[start : start + size] in self._key
            for position in range(start, start + size)
        }
        return "".join(
            letter if at not in hidden else "" if at - 1 in hidden else _HIDDEN
            for at, letter in enumerate(message)
        )

    def redact_stream(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        """A key may span chunks, so text that could start one is held until the next chunk."""
        if not self._is_long_enough:
            yield from chunks
            return
        text = thinking = ""
        for chunk in chunks:
            chunk.text, chunk.thinking = text + chunk.text, thinking + chunk.thinking
            chunk = self.redact(chunk)
            if chunk.ending is None:
                chunk.text, text = self._hold_back(chunk.text)
                chunk.thinking, thinking = self._hold_back(chunk.thinking)
            yield chunk

    def _hold_back(self, text: str) -> tuple[str, str]:
        starts = range(max(len(text) - len(self._key), 0), len(text) + 1)
        cut = next(start for start in starts if self._key.startswith(text[start:]))
        return text[:cut], text[cut:]

    def _clean(self, value: Any) -> Any:
        if isinstance(value, str):
            return value.replace(self._key, _HIDDEN)
        if isinstance(value, list):
            return [self._clean(item) for item in value]
        if isinstance(value, dict):
            return {self._clean(key): self._clean(item) for key, item in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{key: self._clean(item) for key, item in vars(value).items()})
        return value
