"""Reviewing grades, and voting on a result that has none."""

import re

import pytest

import harness
from tests.browser.steps import ended, expect, overflow, press
from tests.support.open_prompts import answers_and_judges, write_prompts
from tests.support.programs import program, runs_folder
from tests.support.unsure import CHAIN, capitals, doubt_every_perhaps, write_capitals


@pytest.fixture
def show(page, fake, capsys):
    def run_and_open(*flags):
        result = program(harness.main, capsys, "--host", fake.url)(*flags, "--json").json
        page.goto(f"/#/harness/{result['id']}")
        ended(page)

    return run_and_open


@pytest.fixture
def graded(show, fake, tmp_path, monkeypatch):
    doubt_every_perhaps(monkeypatch)
    fake.reply = capitals
    show(write_capitals(tmp_path), "--chain", ",".join(CHAIN))


@pytest.fixture
def ungraded(show, fake, tmp_path):
    fake.reply = answers_and_judges
    show(write_prompts(tmp_path, 3), "--chain", "tiny:1b,mid:3b")


def cell(page, case, setup):
    return page.locator(f'td[data-case="{case}"][data-setup="{setup}"]')


def saved_results():
    return len(list((runs_folder() / "harness").iterdir()))


def test_review_is_done_by_keyboard_in_one_revision(page, graded):
    press(page, "Unsure 2")
    expect(cell(page, "Chile", "tiny:1b")).to_be_hidden()
    press(page, "Review 4 unsure grades")
    dialog = page.get_by_role("dialog", name="Review")
    expect(dialog).to_contain_text("given 2 times")
    for number, key in enumerate(["r", "ArrowLeft", "u", "r", "s", "w"]):
        expect(dialog).not_to_contain_text(re.compile("|".join(CHAIN)))
        page.keyboard.press(key)
        expect(dialog).to_contain_text(
            ["Answer 2", "Undo", "unsure", "Answer 2", "Answer 3", "Still unsure: 1"][number]
        )
    page.keyboard.press("d")
    expect(dialog).to_have_count(0)
    expect(cell(page, "Australia", "mid:3b")).to_contain_text("✓*")
    expect(page.get_by_role("button", name="Review 1 unsure grade")).to_be_visible()
    assert saved_results() == 2
    page.reload()
    expect(cell(page, "Australia", "tiny:1b")).to_contain_text("✓*")
    page.go_back()
    expect(cell(page, "Australia", "tiny:1b")).to_contain_text("✗?")


def test_a_key_is_corrected_during_review(page, graded, refusals):
    refusals.append("400")
    press(page, "Review 4 unsure grades")
    expect(page.get_by_role("dialog")).to_contain_text("Answer 1 of 3")
    page.keyboard.press("c")
    box = page.get_by_label("Right answer")
    expect(box).to_have_value("Canberra")
    box.fill(" ")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The key is empty")
    box.fill("")
    page.keyboard.type("bush capital\n")  # its letters are also Review's keys
    expect(page.get_by_role("dialog", name="Review")).to_contain_text("The suite had: Canberra")
    expect(box).to_have_count(0)
    page.keyboard.press("s")
    expect(page.get_by_role("dialog")).to_contain_text("Answer 2 of 3")
    expect(cell(page, "Australia", "big:8b")).to_contain_text("✗")


def test_a_sure_grade_is_overruled_and_a_key_corrected_from_a_cell(page, graded):
    cell(page, "Peru", "tiny:1b").click()
    press(page, "Mark wrong")
    expect(cell(page, "Peru", "tiny:1b")).to_contain_text("✗*")
    cell(page, "Chile", "tiny:1b").click()
    press(page, "Correct the key")
    page.keyboard.type("Santiago\n")
    expect(cell(page, "Chile", "mid:3b")).to_contain_text("✓")
    expect(page.get_by_role("dialog")).to_have_count(0)
    cell(page, "Peru", "tiny:1b").click()
    press(page, "Take my grade back")
    expect(cell(page, "Peru", "tiny:1b")).to_contain_text("✓")
    assert saved_results() == 2


def test_open_prompts_go_from_unnamed_answers_through_votes_to_a_pick(page, ungraded):
    first = page.locator(".answers").first
    expect(first.locator(".card")).to_have_count(2)
    expect(first.get_by_text("mid:3b")).to_be_hidden()
    first.get_by_text("Show the names").click()
    expect(first.get_by_text("mid:3b")).to_be_visible()
    page.get_by_role("link", name="Vote on 3 pairs").click()
    for left in ("3 pairs left", "2 pairs left", "1 pair left"):
        expect(page.get_by_text(left)).to_be_visible()
        expect(page.locator("#page")).not_to_contain_text("mid:3b")
        page.keyboard.press("l" if "Fine" in page.locator(".card").first.inner_text() else "r")
    expect(page.locator(".verdict")).to_contain_text("Use mid:3b. Your votes prefer it: it won 3")
    expect(first.locator(".card").first).to_contain_text("tiny:1b")
    page.set_viewport_size({"width": 375, "height": 700})
    assert overflow(page) <= 0


def test_a_judge_is_asked_from_a_saved_result(page, ungraded):
    press(page, "Ask a judge")
    page.get_by_role("dialog").get_by_role("combobox").select_option("mid:3b")
    press(page, "Judge the pairs")
    expect(page.get_by_role("alert")).to_contain_text("never judges itself")
    press(page, "Ask a judge")
    press(page, "Judge the pairs")
    expect(page.locator(".verdict")).to_contain_text("Use mid:3b. The votes of big:8b prefer it")
    expect(page.get_by_role("alert")).to_have_count(0)
