"""From a sheet's cell, through the check that follows from it, to a grade."""

from pathlib import Path

import pytest

from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.suites.table.infer_check import infer_check
from local_llm_bench.suites.table.locale_numbers import NumberReader


def cell_answers():
    for line in Path(__file__).with_name("cell_answers.txt").read_text("utf-8").splitlines():
        mark, _, text = line.replace("¶", "\n").partition(" ")
        if mark == "?":
            cell, question = text.split(" ⇐ ")
        elif mark.startswith(("+", "-")):
            yield pytest.param(cell, question, mark, text, id=f"{cell}: {text[:40]}")


@pytest.mark.parametrize(("cell", "question", "mark", "answer"), list(cell_answers()))
def test_an_answer_to_a_cell(cell, question, mark, answer):
    expect, reference = infer_check(cell, question, NumberReader(list))
    validate(expect)
    result = grade(expect, answer, question)
    assert result.outcome == ("pass" if "+" in mark else "fail"), (expect, result.reason)
    assert "~" in mark or result.sure == ("?" not in mark), (expect, result.reason)
    assert result.sure != ("(unsure: " in result.reason)
    if reference:
        own = grade(expect, reference, question)
        assert (own.outcome, own.sure) == ("pass", True), own.reason
