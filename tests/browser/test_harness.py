"""The Harness tab, from choosing a suite to reading one cell."""

import threading
from pathlib import Path

import pytest

from tests.browser.harness_steps import begin, menu, result, upload
from tests.browser.steps import ended, expect, open_tab, overflow, press, run
from tests.support.fake_ollama import FakeModel, Reply
from tests.support.programs import asked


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


def test_a_newcomer_goes_from_a_spreadsheet_to_a_report(page, fake):
    hold = threading.Event()
    fake.reply = lambda body: Reply(
        "It is 7." if body["model"] == "big:8b" else "It is 0.",
        hold=hold if body["model"] == "mid:3b" else None,
    )
    page.goto("/")
    page.locator(".empty").get_by_role("link", name="Harness").click()
    with page.expect_download() as sample:
        page.get_by_role("link", name="Download a sample").click()
    rows = "".join(f"What is {n + 7} minus {n}?,7\n" for n in range(7))
    upload(page, Path(sample.value.path()).read_bytes() + rows.encode())
    expect(page.locator(".prompts dl:visible")).to_have_count(3)
    page.get_by_text("The cases, as read").click()
    expect(page.locator(".preview tbody tr:visible")).to_have_count(10)
    expect(page.locator(".preview code").nth(1)).to_have_text("contains: Canberra")
    press(page, "Remove eyes:2b")
    menu(page, "Mode").select_option(label="Debate")
    expect(page.locator(".chain .seat")).to_have_text(["tiny:1b", "mid:3b", "big:8b"])
    page.get_by_label("Rounds").fill("1")
    begin(page)
    expect(page.locator(".verdict")).to_contain_text("left")
    expect(page.locator(".memory")).to_contain_text("mid:3b")

    closed, page = page, page.context.new_page()
    closed.close()
    hold.set()
    page.goto("/#/harness")
    page.locator(".entries a").click()
    ended(page)
    expect(page.locator(".scores tr", has_text="big:8b")).to_contain_text("70%")
    with page.expect_download() as report:
        page.get_by_role("link", name="Download HTML").click()
    assert report.value.suggested_filename.endswith(".html")
    sent = Path(report.value.path()).read_text(encoding="utf-8")
    assert all(words in sent for words in ("debate (verdict)", "majority vote", "Canberra"))


def test_awkward_names_and_answers_stay_text(page, fake):
    markup = "<img src=x><u>&amp;'"
    fake.models = [FakeModel(f"{markup}:{size}b") for size in (1, 2)]
    fake.reply = lambda body: f"{markup} {body['model'][-2]}"
    page.goto("/#/harness")

    def shown_in(*selectors):
        for selector in selectors:
            expect(page.locator(selector).first).to_contain_text(markup)
        assert page.locator("u, img[src=x]").count() == 0

    upload(page, f"id,prompt,expected,{markup}\n{markup},{markup},1,\n".encode(), f"{markup}.csv")
    shown_in(".columns tr:last-child th:has(code)", ".prompts dd")
    shown_in(".chain", ".preview td", ".preview td + td", ".composer .notice")
    begin(page)
    ended(page)
    shown_in(".scores", ".grid thead", ".grid tbody th", ".memory")
    page.locator(".grid td").first.click()
    shown_in("dialog h2", "dialog .prompt", "dialog .prose")
    page.goto("/#/leaderboard")
    shown_in(".standings")
    page.goto("/#/arena")
    press(page, "Tie")
    shown_in(".pair .prose", ".revealed", ".ballot", "#page tbody")


def test_an_uploaded_suite_is_scored_filtered_opened_and_rescored(sums):
    page = sums
    page.set_viewport_size({"width": 390, "height": 800})
    begin(page)
    ended(page)
    expect(page.locator(".verdict strong")).to_have_text(result(page)["recommendation"]["text"])
    assert overflow(page) <= 0
    tab_stop = page.locator('.grid [tabindex="0"]')
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"):
        tab_stop.press(key)
    expect(page.locator(".grid tbody tr").last.locator("td").nth(1)).to_be_focused()
    press(page, "Wrong 1")
    expect(tab_stop).to_have_attribute("data-case", "2")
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
    expect(page.get_by_role("alert")).to_contain_text("whole number")
    page.get_by_label("Prompt sizes").fill("128, 256")
    page.get_by_label("Warm-ups").fill("0")
    page.get_by_label("Samples").fill("1")
    begin(page)
    ended(page)
    wanted = {"prompt_tokens": [128, 256], "output_tokens": 128, "warmups": 0, "samples": 1}
    assert result(page)["protocol"] == wanted
    expect(page.get_by_role("button", name="Rescore")).to_be_hidden()
    expect(page.get_by_role("link", name="Download CSV")).to_be_visible()


def test_a_slow_list_of_suites_does_not_undo_an_upload(page, web):
    before, slow = web.get("/api/suites").json, []
    page.route("**/api/suites", lambda route: route.continue_() if slow else slow.append(route))
    page.goto("/#/harness")
    upload(page)
    expect(menu(page, "Suite")).to_have_value("own/sums.csv")
    with page.expect_request_finished(lambda request: request == slow[0].request):
        slow[0].fulfill(json=before)
    page.wait_for_timeout(200)
    assert menu(page, "Suite").input_value() == "own/sums.csv"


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


def test_coming_back_opens_the_running_suite_which_says_when_a_team_is_scored(sums, fake):
    hold = threading.Event()
    fake.reply = lambda body: Reply("It is 2", hold=hold)
    menu(sums, "Mode").select_option(label="Debate")
    begin(sums)
    address = sums.url
    sums.goto("about:blank")
    sums.goto("/")
    expect(sums).to_have_url(address)
    expect(sums.locator(".verdict")).to_contain_text("all come near the end")
    hold.set()
    ended(sums)
    sums.get_by_text("More options").click()
    menu(sums, "Ask").select_option("case")
    begin(sums)
    assert result(sums)["order"] == "case"
