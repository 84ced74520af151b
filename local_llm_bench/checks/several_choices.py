"""The `choices` check, for a question with more than one right option."""

from __future__ import annotations

import re

from local_llm_bench.checks.check import Answer, OneValue, check, list_of
from local_llm_bench.reading.choices import options_in
from local_llm_bench.reading.plain_text import plain
from local_llm_bench.records.case import Checked

_LETTER = r"\(?[A-Z]\)?"
# "A, B and C"
_RUN = re.compile(rf"(?<!\w){_LETTER}(?:(?: ?[,;&/]| and|, and)? ?{_LETTER})*(?![\w'’])")
_A_WORD = re.compile(r"\b[AI] (?!and\b|is\b)(?=[a-z])")  # "A bat", "I think"
_DECLARES = re.compile(r"\banswers?\b", re.IGNORECASE)


def _picked(reply: Answer) -> tuple[list[str], bool]:
    """The letters, and whether they stood together in the only or the declared answer."""
    offered = set(options_in(reply.question) or "ABCDEFGHIJ")
    found: list[tuple[bool, set[str]]] = []
    for line in plain(reply.text).splitlines():
        letters = (set(re.findall("[A-Z]", run)) for run in _RUN.findall(_A_WORD.sub("", line)))
        found += [(bool(_DECLARES.search(line)), each) for each in letters if each <= offered]
    declared = [letters for is_declared, letters in found if is_declared and len(letters) > 1]
    if declared or len(found) == 1:
        return sorted(declared[-1] if declared else found[0][1]), True
    return sorted({letter for _, letters in found for letter in letters}), False


@check(
    'the right letters, such as ["A", "C"]',
    list_of(lambda letter: isinstance(letter, str) and bool(re.fullmatch("[A-Z]", letter))),
    lambda _, reply: ", ".join(_picked(reply)[0]) or None,
    schema=OneValue("string"),
)
def choices(value: list[str], reply: Answer) -> Checked:
    letters, sure = _picked(reply)
    picked, right = ", ".join(letters), ", ".join(sorted(set(value)))
    reason = f"picks {picked or 'no letter'}" + ("" if picked == right else f", not {right}")
    doubt = "" if sure else "; it gives no one list of letters"
    return Checked("choices", picked == right, picked or None, reason + doubt, sure=sure)
