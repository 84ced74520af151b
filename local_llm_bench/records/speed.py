"""What the speed protocol finds."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from typing import Optional

from local_llm_bench.backends.interface import Loaded

SPEED = "speed"  # given in place of a suite's name
NOISY = 0.10  # a standard deviation above this share of the mean


@dataclass
class Measure:
    mean: float
    spread: Optional[float]  # the samples' standard deviation over their mean
    samples: list[float]

    @property
    def noisy(self) -> bool:
        return (self.spread or 0) > NOISY


def measure(values: list[float | None]) -> Measure | None:
    samples = [round(value, 3) for value in values if value is not None]
    if not samples:
        return None
    mean = statistics.fmean(samples)
    spread = round(statistics.stdev(samples) / mean, 4) if len(samples) > 1 and mean else None
    return Measure(round(mean, 3), spread, samples)


@dataclass
class Speed:
    """One seat at one size of prompt."""

    model: str
    seat: str
    size: int  # the prompt tokens that were aimed at
    prompt_tokens: Optional[int] = None  # as the server counted them
    generation: Optional[Measure] = None  # tokens a second
    prompt: Optional[Measure] = None  # tokens a second
    first_token_ms: Optional[Measure] = None
    noisy: bool = False
    by_clock: bool = False  # the server reports no times, so the rates are by our clock
    load_s: Optional[float] = None  # only after an unload that was seen to happen
    memory: Optional[Loaded] = None
    watts: Optional[float] = None
    watts_source: Optional[str] = None
    problem: Optional[str] = None  # why figures or samples are missing
