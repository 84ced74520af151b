"""The arithmetic of speed."""

from __future__ import annotations

import time
from collections.abc import Iterable

from local_llm_bench.backends.interface import Ending
from local_llm_bench.reading.thinking import split_thinking
from local_llm_bench.record import Timing

FEWEST_FOR_A_RATE = 16  # tokens; below this a rate is mostly noise
WARM_OVERHEAD = 0.75  # seconds that a server may take to find that a model is loaded already


def rate(timings: Iterable[Timing]) -> float | None:
    """Tokens a second: all tokens over all time, never an average of rates.

    A reply's duration runs from its first token to its last, so it spans one token fewer.
    """
    steps, seconds = 0, 0.0
    for timing in timings:
        if timing.tokens and timing.tokens >= FEWEST_FOR_A_RATE and timing.eval_s:
            steps += timing.tokens - 1
            seconds += timing.eval_s
    return steps / seconds if steps else None


def total(values: Iterable[float | None]) -> float | None:
    """The sum of the known values, or None when there are none."""
    known = [value for value in values if value is not None]
    return sum(known) if known else None


class Stopwatch:
    """Times one reply into `timing`."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._started = time.perf_counter()
        self._last_token_s = 0.0
        self._pieces: list[tuple[str, float]] = []  # each with the time at which it came

    def elapsed(self) -> float:
        return round(time.perf_counter() - self._started, 6)

    def saw(self, text: str) -> None:
        """Note a piece of the reply. `text` is empty when the piece was marked as thinking."""
        self._last_token_s = now = self.elapsed()
        if self._timing.first_token_s is None:
            self._timing.first_token_s = now
        self._pieces.append((text, now))

    def _first_answer_s(self) -> float | None:
        """Only the whole reply shows where its thinking ended."""
        reply = "".join(text for text, _ in self._pieces)
        if answer := split_thinking(reply)[1].strip():
            before = reply.rindex(answer)
            for text, seconds in self._pieces:
                if (before := before - len(text)) < 0:
                    return seconds
        return None

    def finish(self, ending: Ending | None, has_images: bool) -> None:
        timing = self._timing
        timing.seconds = self.elapsed()
        timing.first_answer_s = self._first_answer_s()
        if ending is None:
            return
        timing.prompt_tokens, timing.tokens = ending.prompt_tokens, ending.tokens
        timing.prompt_s, timing.eval_s = ending.prompt_s, ending.eval_s
        timing.server_s, timing.cached_tokens = ending.total_s, ending.cached_tokens
        if ending.cached_tokens is not None:
            timing.cached = ending.cached_tokens * 2 > (ending.prompt_tokens or 0)
        if ending.eval_s is None and (ending.tokens or 0) > 1 and timing.first_token_s is not None:
            timing.eval_s = self._last_token_s - timing.first_token_s or None
            timing.rate_by_clock = True
        timing.tokens_per_s = rate([timing])
        if (ending.load_s or 0) > WARM_OVERHEAD and not timing.cold:
            timing.cold = None  # something else may have unloaded it since we looked
        # Servers leave the encoding of images out of their times, so a gap then proves nothing.
        if ending.prompt_s is not None and not has_images:
            working = ending.prompt_s + (ending.eval_s or 0)
            gap = timing.seconds - working - min(ending.load_s or 0, WARM_OVERHEAD)
            if gap > max(WARM_OVERHEAD, timing.seconds / 4):
                timing.waited_s = round(gap, 3)
