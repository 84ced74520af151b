"""What the leaderboard is made of. Its JSON is these classes; None is unknown."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, Optional

from local_llm_bench.harness.options import Protocol

# How a speed was timed. Speeds that differ in this are never ranked together.
Basis = Literal["server", "clock", "contended"]
BASES: dict[Basis, str] = {
    "server": "timed by the server",
    "clock": "timed by our clock",
    "contended": "contended",
}


@dataclass
class Member:
    model: str
    digest: Optional[str]
    quantization: Optional[str]
    server: Optional[str]  # its kind and version
    temperature: Optional[float]
    machine: str  # the hardware, or for a server on another machine only its address
    remote: bool
    role: str = ""  # in its team


@dataclass
class Revision:
    result: str
    revision: int


@dataclass
class Row:
    name: str
    kind: str  # as in Setup
    members: list[Member]
    variant: list[str]  # how it was asked, where that is not the usual way
    tier: Optional[str]
    result: str  # an id
    created: str
    author: Optional[str]
    revision: int
    revisions: list[Revision] = field(default_factory=list)  # the other files of the same answers
    complete: bool = False
    newer_unfinished: Optional[str] = None  # the id of a later try that would have replaced it
    group: str = ""  # rows are only in order within a group
    rank: Optional[list[int]] = None  # the best and the worst place that it could hold
    # The least and the most that its score or speed could be. Ranks follow from these alone.
    bounds: Optional[list[float]] = None
    tokens_per_s: Optional[float] = None
    basis: Basis = "server"
    cost_per_million_tokens: Optional[float] = None

    @property
    def machine(self) -> str:
        return " + ".join(dict.fromkeys(member.machine for member in self.members))


@dataclass
class ScoreRow(Row):
    score: Optional[float] = None
    interval: Optional[list[float]] = None
    passed: int = 0
    scored: int = 0
    cut: int = 0
    unscored: int = 0  # includes those never asked
    seconds_per_task: Optional[float] = None
    waited: bool = False  # the server was busy with other work, so that time is too high
    calls: int = 0  # made for the scored answers
    hosted_cost_estimate: Optional[float] = None
    graded_by_user: int = 0  # answers
    keys_by_user: int = 0  # expected answers that were corrected


@dataclass
class SpeedRow(Row):
    prompt_size: int = 0
    spread: Optional[float] = None
    noisy: bool = False
    prompt_tokens_per_s: Optional[float] = None
    first_token_ms: Optional[float] = None
    problem: Optional[str] = None


@dataclass
class Board:
    """Rows that were all asked the very same questions."""

    suite: str
    hash: str
    cases: int
    suite_size: int
    cases_hash: str  # of those that were asked, with their keys
    mode: str  # in which a model alone is asked
    rule: str
    settings: dict[str, Any]
    rows: list[ScoreRow] = field(default_factory=list)
    check: str = ""  # the hash of the user's own check, if one graded them


@dataclass
class SpeedBoard:
    suite: str
    protocol: Protocol
    rows: list[SpeedRow] = field(default_factory=list)
