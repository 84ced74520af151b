"""Artifacts on the scorecard, and the route that serves one to be played."""

import base64

import pytest

from local_llm_bench.base.nodes import h, text_of
from local_llm_bench.checks.registry import grade
from local_llm_bench.harness.grading import is_labelled
from local_llm_bench.records.case import Case, Checked, Score
from local_llm_bench.scorecard.gallery import artifact_nodes, gallery
from local_llm_bench.suites import load_suite
from local_llm_bench.view.writers.html import to_html
from local_llm_bench.view.writers.markdown import to_markdown
from tests.support.artifacts import play_address, playing, result_of, with_page


def test_a_report_has_the_screenshot_and_the_source_as_text_but_no_button():
    result = with_page()
    html = to_html(h("div", *artifact_nodes(result, result.scores[0])))
    assert 'src="data:image/png;base64,AAAA"' in html and "&lt;script&gt;" in html
    assert "<script" not in html and "<button" not in html
    assert not is_labelled(result) and [title for title, _ in gallery(result)] == ["Pictures: x/y"]


def test_a_damaged_picture_is_left_out():
    result = with_page(png='"><b>')
    assert "<img" not in to_html(h("div", *artifact_nodes(result, result.scores[0])))


def test_the_gallery_gives_each_setup_its_word_picture_and_checks():
    (case,) = load_suite("city-plan").cases
    answers = {"good": case.reference, "chatty": "No.", "silent": ""}
    grades = {name: grade(case.expect, answer, "") for name, answer in answers.items()}
    scores = [Score(name, case.id, **vars(each)) for name, each in grades.items()]
    scores.append(Score("long", case.id, "cut", checks=[Checked("svg", False, None, "cut off")]))
    scores.append(Score("down", case.id, "unscored"))
    result = result_of(case, *scores)
    ((_, block),) = gallery(result)
    assert [text_of(figure[-1][2]) for figure in block[2:]] == [
        "good pass",
        "chatty no SVG output",
        "silent no SVG output",
        "long cut",
        "down unscored",
    ]
    html, source = to_html(block), scores[0].checks[0].artifacts[0].content
    assert base64.b64encode(source.encode()).decode() in html and "<svg" not in html
    assert html.count("<li>✓") == 4 and "%" not in text_of(block)
    assert "several buildings" in to_markdown([block])
    assert is_labelled(result) and is_labelled(result_of(case))


def test_an_ordinary_result_has_no_gallery():
    result = result_of(Case("a", "", {"number": 1}), Score("m", "a", "pass"))
    assert (gallery(result), is_labelled(result)) == ([], False)
    assert artifact_nodes(result, result.scores[0]) == []


def test_a_page_is_served_sandboxed_with_its_doctype_first():
    result = with_page()
    with playing(result) as web:
        answer = web.get(play_address(result))
    assert answer.body.startswith(b"<!DOCTYPE html><script>")
    assert answer.body.endswith(b"</script><script>alert(1)</script>")
    policy = set(answer.headers["Content-Security-Policy"].split("; "))
    assert {"sandbox allow-scripts", "default-src 'none'", "frame-ancestors 'self'"} <= policy


def test_nothing_is_served_without_consent():
    result = with_page()
    with playing(result, allow_code=False) as web:
        answer = web.get(play_address(result))
    assert answer.status == 403 and b"--allow-code" in answer.body and b"alert" not in answer.body


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("number=1", "number=0", 404), ("number=1", "number=-1", 400), ("case=", "case=z", 404)],
)
def test_only_an_html_artifact_is_served(old, new, status):
    result = with_page()
    with playing(result) as web:
        assert web.get(play_address(result).replace(old, new)).status == status
