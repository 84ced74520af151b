"""What is asked (cases, suites) and how an answer fared (grades, scores)."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, Literal, Optional

from local_llm_bench.base.errors import BenchError

Expect = dict[str, Any]  # a check's name -> its value; every one must hold
Outcome = Literal["pass", "fail", "cut", "unscored", "ungraded"]  # ungraded: no expected value


class UngradableError(BenchError):
    """A limit of ours was met, so nothing is known about the answer. The message is the reason."""


@dataclass
class Part:
    """One piece of a task that splits."""

    name: str
    key: str  # a regex that finds this part in a plan or an answer
    expect: Expect


@dataclass
class Attachment:
    name: str
    text: str


@dataclass
class Case:
    id: str
    prompt: str
    expect: Expect = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    attach: list[Attachment] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # a folder to work in: text by path
    images: list[str] = field(default_factory=list)  # as the suite names them
    parts: list[Part] = field(default_factory=list)
    total: Optional[float] = None  # what the parts' numbers add up to
    rule: str = ""  # an instruction for every seat
    settings: dict[str, Any] = field(default_factory=dict)  # the mode's, for this case
    max_tokens: Optional[int] = None
    reference: Optional[str] = None  # an answer that passes
    rubric: dict[str, str] = field(default_factory=dict)  # by dimension; only a judge sees it
    # Its cells by column, if it is from a sheet.
    row: dict[str, Any] = field(default_factory=dict, compare=False)

    def question(self) -> str:
        """The prompt as a model gets it: attached files first."""
        files = [f"--- {file.name} ---\n{file.text.strip()}\n--- end ---" for file in self.attach]
        return "\n\n".join([*files, self.prompt])


@dataclass
class SheetUse:
    """How a sheet was read."""

    columns: dict[str, str]  # each one's use: "prompt", "expected", "unused", or a case's key
    template: str
    expected: list[str]
    labels: list[str]
    fields: list[str]
    sheet: Optional[str] = None  # of a workbook
    sheets: list[str] = field(default_factory=list)


@dataclass
class Suite:
    name: str
    cases: list[Case]
    hash: str  # of what is asked and expected, images included; never of how the file was saved
    about: str = ""
    mode: Optional[str] = None  # the mode it runs in unless the user picks another
    image_files: dict[str, Path] = field(default_factory=dict)  # by the names in Case.images
    warnings: list[str] = field(default_factory=list)
    use: Optional[SheetUse] = None  # None when its cases are written out
    settings: dict[str, Any] = field(default_factory=dict)  # the mode's, unless the user says else


@dataclass
class CheckFile:
    """Which check of the user's own graded a result. It is a record, and is never loaded."""

    path: str
    hash: str  # the SHA-256 of its bytes

    def __str__(self) -> str:
        return f"{PurePath(self.path).name} (SHA-256 {self.hash[:12]})"


@dataclass
class Artifact:
    """Something that a model made, or a picture of it."""

    kind: Literal["html", "svg", "png", "text"]
    name: str
    content: str  # base64 for a PNG


@dataclass
class Checked:
    """One check's finding. `passed` is None when the check could not run."""

    check: str
    passed: Optional[bool]
    extracted: Optional[str]
    reason: str
    metrics: dict[str, float] = field(default_factory=dict)  # named part-scores, from 0 to 1
    artifacts: list[Artifact] = field(default_factory=list)
    label: Optional[str] = None  # from a check whose finding is a word, and never a percentage
    sure: bool = True  # False where the reading was a guess, and the reason then says why


@dataclass
class Grade:
    outcome: Outcome
    extracted: Optional[str]
    reason: str
    checks: list[Checked] = field(default_factory=list)
    sure: bool = True


@dataclass
class Score:
    """How one setup did on one case, once."""

    setup: str
    case: str
    outcome: Outcome
    extracted: Optional[str] = None
    reason: str = ""
    repeat: int = 0
    checks: list[Checked] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)  # ids of the runs it was drawn from
    answer: Optional[str] = None  # the text that was graded
    seconds: Optional[float] = None  # answering, without loading
    tokens: Optional[int] = None  # written, thinking included
    calls: int = 0
    reused: Optional[str] = None  # the date of the oldest saved result that gave it a call
    sure: bool = True  # False where a check had to guess
    by_user: bool = False  # the user gave this grade
    by_checks: Optional[Grade] = None  # with by_user: the grade that the checks gave
