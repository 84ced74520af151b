"""What a reader asks of the leaderboard."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Optional

from local_llm_bench.base.errors import InputError, did_you_mean
from local_llm_bench.base.wording import read_share
from local_llm_bench.leaderboard.tiers import NO_TIER, TIERS

_MOST_PRICE = 10**9
# Each number's largest value, and the error for an invalid one.
_NUMBERS = {
    "price_per_hour": (_MOST_PRICE, "The price per hour must be a number such as 0.40"),
    "hosted_price_per_call": (_MOST_PRICE, "The hosted price must be a number such as 0.002"),
    "score_floor": (1, "The score floor must be a score such as 0.8 or 80%"),
}


@dataclass
class Query:
    suite: Optional[str] = None
    tier: Optional[str] = None
    price_per_hour: Optional[float] = None  # in any currency; costs come out in the same one
    score_floor: Optional[float] = None  # from 0 to 1
    hosted_price_per_call: Optional[float] = None

    def __post_init__(self) -> None:
        if self.tier is not None:
            tiers = {name.lower(): name for name in (*TIERS, NO_TIER)}
            if self.tier.lower() not in tiers:
                raise InputError(f"There is no tier {self.tier!r}. Choose from {', '.join(tiers)}.")
            self.tier = tiers[self.tier.lower()]
        for name, (most, _) in _NUMBERS.items():
            value = getattr(self, name)
            if value is not None and not (type(value) in (int, float) and 0 <= value <= most):
                raise _wrong(name, value)

    @classmethod
    def parse(cls, typed: Mapping[str, str | None]) -> Query:
        """From text, as in flags or in an address. What is blank was not given."""
        known = [field.name for field in fields(cls)]
        for name in typed:
            if name not in known:
                fix = did_you_mean(name, known) or f" It takes {', '.join(known)}."
                raise InputError(f"The leaderboard has no option {name!r}.{fix}")
        given = {name: text.strip() for name, text in typed.items() if text and text.strip()}
        numbers = {name: _number(name, given[name]) for name in _NUMBERS if name in given}
        return cls(given.get("suite"), given.get("tier"), **numbers)


def _number(name: str, text: str) -> float:
    # 1,000 may be one or a thousand, so it is refused.
    pointed = text if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) else text.replace(",", ".")
    try:
        number = read_share(pointed) if name == "score_floor" else float(pointed)
    except ValueError:
        number = None
    if number is None or not 0 <= number <= _NUMBERS[name][0]:
        raise _wrong(name, text)
    return number


def _wrong(name: str, value: object) -> InputError:
    return InputError(f"{_NUMBERS[name][1]}, not {value!r}.")
