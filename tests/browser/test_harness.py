"""The Harness tab, from choosing a suite to reading one cell."""

import threading

import pytest

from tests.browser.steps import ended, expect, open_tab, overflow, press, run
from tests.fake_server import Reply
from tests.support import asked

SUMS = b"question,answer\nWhat is 1+1?,2\nWhat is 2+2?,4\nWhat is 1*2?,2\n"


def upload(page, content=SUMS):
    file = {"name": "sums.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def menu(page, name):
    return page.get_by_role("combobox", name=name, exact=True)


def begin(page):
    with page.expect_navigation():
        press(page, "Run")


def result(page):
    return page.request.get(f"/api/harness/{page.url.rpartition('/')[2]}").json()


@pytest.fixture
def harness(page, fake):
    fake.reply = lambda body: "2"
    page.goto("/#/harness")
    expect(menu(page, "Suite")).to_have_value("basics")
    expect(page.locator(".chain .seat").first).to_be_visible()
    return page


@pytest.fixture
def sums(harness):
    upload(harness)
    expect(menu(harness, "Suite")).to_have_value("own/sums.csv")
    return harness


def test_an_uploaded_suite_is_scored_filtered_opened_and_rescored(sums):
    page = sums
    page.set_viewport_size({"width": 390, "height": 800})
    begin(page)
    ended(page)
    expect(page.locator(".verdict strong")).to_have_text(result(page)["verdict"]["headline"])
    assert overflow(page) <= 0
    press(page, "Wrong 1")
    expect(page.locator(".grid tbody tr:visible")).to_have_count(1)

    cell = page.locator(".grid td.bad").first
    cell.press("Enter")
    expect(page.locator("dialog .prompt")).to_have_text("What is 2+2?")
    expect(page.locator("dialog form:visible")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(cell).to_be_focused()

    csv = page.get_by_role("link", name="Download CSV").get_attribute("href")
    assert "fail" in page.request.get(csv).text()
    expect(page.get_by_role("button", name="Resume")).to_be_hidden()
    press(page, "Rescore")
    expect(page.locator(".entries [aria-current=true]")).to_contain_text("revision 2")
    expect(page.locator(".grid tbody tr:visible")).to_have_count(3)


def test_a_filter_holds_for_later_rows_and_a_stopped_result_resumes(sums, fake):
    page, gates = sums, {"What is 2+2?": threading.Event(), "What is 1*2?": threading.Event()}
    fake.reply = lambda body: Reply("It is 2", hold=gates.get(asked(body)))
    begin(page)
    expect(page.locator(".grid td.good")).to_have_count(1)
    press(page, "Wrong 0")
    expect(page.locator(".grid tbody tr:visible")).to_have_count(0)
    gates["What is 2+2?"].set()
    expect(page.locator(".grid tbody tr:visible")).to_have_count(1)
    press(page, "Stop")
    press(page, "Stop now")
    ended(page, "interrupted")
    gates["What is 1*2?"].set()
    press(page, "Resume")
    ended(page)
    assert {line["scored"] for line in result(page)["summary"]} == {3}


def test_cut_answers_are_redone_with_more_room(sums, fake):
    page = sums
    fake.reply = lambda body: "Well now let me see it is 2"
    page.get_by_label("Limit").fill("1")
    page.get_by_text("More options").click()
    page.get_by_label("Max tokens").fill("3")
    begin(page)
    press(page, "Redo cut answers")
    page.locator("dialog input").fill("50")
    press(page, "Redo")
    expect(page.locator(".grid td.good").first).to_be_visible()
    ended(page)
    assert {score["outcome"] for score in result(page)["scores"]} == {"pass"}


def test_a_team_sends_only_the_settings_that_were_changed(sums):
    page = sums
    expect(page.get_by_label("Equal cost")).to_have_count(0)
    menu(page, "Mode").select_option(label="Debate")
    page.get_by_label("Rounds").fill("1")
    page.get_by_label("Limit").fill("1")
    page.get_by_label("Equal cost").check()
    begin(page)
    ended(page)
    saved = result(page)
    assert saved["settings"] == {"rounds": 1}
    assert {setup["kind"] for setup in saved["setups"]} == {"team", "alone", "vote", "sampled"}


@pytest.mark.parametrize("suite", ["personas", "workflows"])
def test_a_suites_own_one_seat_mode_takes_several_models(harness, suite):
    page = harness
    menu(page, "Suite").select_option(suite)
    expect(menu(page, "Mode")).to_be_disabled()
    page.locator(".duplicate").first.click()
    page.get_by_label("Limit").fill("1")
    begin(page)
    ended(page)
    saved = result(page)
    assert saved["settings"] == {}
    assert len(saved["setups"]) == page.locator(".chain .seat").count() > 1


def test_bad_input_is_named_and_speed_takes_its_protocol(harness, refusals):
    page = harness
    refusals.append("400")
    upload(page, b"")
    expect(page.get_by_role("alert")).to_contain_text("sums.csv")
    menu(page, "Suite").select_option("speed")
    page.get_by_label("Prompt sizes").fill("many")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("whole numbers")
    page.get_by_label("Prompt sizes").fill("128, 256")
    page.get_by_label("Warm-ups").fill("0")
    page.get_by_label("Samples").fill("1")
    begin(page)
    ended(page)
    wanted = {"prompt_tokens": [128, 256], "output_tokens": 128, "warmups": 0, "samples": 1}
    assert result(page)["protocol"] == wanted
    expect(page.get_by_role("button", name="Rescore")).to_be_hidden()


def test_a_run_becomes_a_case_of_the_users_own_suite(page):
    open_tab(page)
    run(page, "What is 6 times 7?")
    press(page, "Add to suite")
    page.get_by_label("Right answer").fill("42")
    page.keyboard.press("Enter")
    expect(page.locator("dialog code")).to_have_text("number: 42")
    page.get_by_role("link", name="Open your suite in the Harness").click()
    expect(menu(page, "Suite").locator(":checked")).to_have_text("mine.json · 1 case")
    expect(page.locator("dialog")).to_have_count(0)
