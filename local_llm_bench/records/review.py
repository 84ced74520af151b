"""What the user decided about a result's grades and keys."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional

from local_llm_bench.records.case import Expect

Decided = Literal["pass", "fail"]


@dataclass
class UserGrade:
    """It outranks the checks, for every setup that gave this answer to this case."""

    case: str
    answer: str  # its id, from `harness/user_grades.py`
    outcome: Decided


@dataclass
class UserKey:
    """The case holds the corrected key. This holds the one that the suite had."""

    case: str
    expect: Expect
    reference: Optional[str] = None
