"""How a race stands: when the setups were compared, and which have dropped out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Optional


@dataclass
class Drop:
    setup: str
    after: int  # cases
    reason: str


@dataclass
class Race:
    """Its result's cases are shuffled, and are asked from the first on."""

    minutes: Optional[float] = None
    looks: list[int] = field(default_factory=list)  # the cases asked by the end of each block
    dropped: list[Drop] = field(default_factory=list)
    ended: Optional[Literal["one_left", "all_asked", "out_of_time"]] = None

    @property
    def asked(self) -> int:
        return self.looks[-1] if self.looks else 0

    def drop_of(self, setup: str) -> Drop | None:
        return next((drop for drop in self.dropped if drop.setup == setup), None)

    def is_in(self, setup: str, case_number: int) -> bool:
        drop = self.drop_of(setup)
        return drop is None or case_number < drop.after

    def caution(self, setup: str) -> int:
        """How many times stricter a test of this setup must be.

        A look is a comparison after a block. Each is one more chance for luck to show a gap. The
        first may use 1/2 of the 5% that is allowed, the second 1/6, the third 1/12, and so on,
        which never add up to more than 1.
        """
        drop = self.drop_of(setup)
        look = max(1, sum(drop is None or cases <= drop.after for cases in self.looks))
        return look * (look + 1)
