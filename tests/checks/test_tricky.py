import json
from pathlib import Path

import pytest

from local_llm_bench.checks.registry import grade, validate

KNOWN_MISS = pytest.mark.xfail(strict=True, reason="a known misgrade")


def tricky_answers():
    for line in Path(__file__).with_name("tricky_answers.txt").read_text("utf-8").splitlines():
        mark, _, text = line.replace("¶", "\n").partition(" ")
        if mark == "?":
            expect, end = json.JSONDecoder().raw_decode(text)
            question = text[end + 1 :]
        elif mark.startswith(("+", "-")):
            outcome = "pass" if "+" in mark else "fail"
            marks = [KNOWN_MISS] if "!" in mark else []
            yield pytest.param(expect, question, text, outcome, marks=marks, id=text[:40])


@pytest.mark.parametrize(("expect", "question", "answer", "outcome"), list(tricky_answers()))
def test_agrees_with_a_careful_reader(expect, question, answer, outcome):
    validate(expect)
    result = grade(expect, answer, question)
    assert result.outcome == outcome, result.reason
