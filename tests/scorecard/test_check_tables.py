"""A new check changes the scorecard through its declaration and one line of a table."""

import pytest

from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.checks import registry
from local_llm_bench.checks.check import check, is_text
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.records.case import Case, Checked, Score
from local_llm_bench.scorecard.check_tables import TABLES
from local_llm_bench.scorecard.view import result_view, terminal_view
from modes import find_mode


def shown(name):
    """On the page and in the terminal, for one answer that this check passed and an empty one."""
    rows = [Row(seat, "alone", [seat]) for seat in "ab"]
    result = Result(SuiteInfo("any", "", 1), "blind", [], rows, cases=[Case("q", "?", {name: "x"})])
    result.scores = [
        Score("a", "q", "pass", checks=[Checked(name, True, None, "", label="calm")]),
        Score("b", "q", "fail", checks=[Checked(name, False, None, "the answer is empty")]),
    ]
    result.end("done")
    page = result_view(result, HarnessModes(find_mode(None), find_mode(None)))
    return [text_of(page), text_of(h("div", *terminal_view(result)))]


def test_a_check_brings_tables_only_to_results_that_use_it(monkeypatch):
    monkeypatch.setitem(TABLES, "number", lambda result: [("Mix-ups", h("p", "none at all"))])
    assert all("Mix-ups" in text and "none at all" in text for text in shown("number"))
    assert not any("Mix-ups" in text for text in shown("contains"))


@pytest.mark.parametrize("as_label", [False, True])
def test_a_check_that_shows_as_a_label_gets_no_percentage(monkeypatch, as_label):
    declare = check("text", is_text, name="mood", shows_as_label=as_label, empty_label="silent")
    monkeypatch.setattr(registry, "_find", {"mood": declare(lambda value, answer: None)}.get)
    for text in shown("mood"):
        assert ("100%" not in text) == ("b silent" in text) == as_label


def test_a_result_whose_check_is_unknown_here_still_shows():
    assert all("100%" in text for text in shown("from_a_later_version"))
