"""The page's main jobs in Safari's engine and in Firefox: `.ci/run webkit firefox`."""

import os

import pytest

from tests.platforms.webdriver import ENGINES, ENTER, opened
from tests.support.programs import asked, serving

DONE = '.viewer > .bar[data-status="done"]'

pytestmark = pytest.mark.timeout(300)


@pytest.fixture(scope="module", params=ENGINES)
def browser(request, tmp_path_factory, closed_url):
    if request.param != os.environ.get("LLM_BENCH_TEST_ENGINE"):
        pytest.skip(f"`.ci/run {request.param}` installs this browser and runs these.")
    with opened(request.param, tmp_path_factory.mktemp("home"), closed_url) as browser:
        yield browser


@pytest.fixture
def web(fake, browser):
    with serving(fake.url) as client:
        yield client
        browser.go("about:blank")


def test_a_question_is_asked_followed_up_and_reported(browser, web, fake):
    fake.reply = lambda body: f"You said **{asked(body)}**"
    browser.go(f"http://127.0.0.1:{web.port}/#/modes/blind")
    browser.find(".chain .seat")
    browser.type(".prompt-box", "Hello")
    browser.click(".composer button", "Run")
    browser.find(DONE)
    browser.find(".cards strong", "Hello")

    box = 'form[data-action="reply"] textarea'
    browser.type(box, "Why")
    # Safari's keydown for the Enter that confirms a word in an input method.
    confirm = """return arguments[0].dispatchEvent(new KeyboardEvent("keydown",
        {key: "Enter", keyCode: 229, isComposing: false, bubbles: true, cancelable: true}))"""
    assert browser.evaluate(confirm, browser.find(box))
    browser.type(box, f" so{ENTER}")
    browser.find(".chat strong", "Why so")
    browser.find(DONE)
    assert [asked(body) for body in fake.chats[4:]] == ["Why so"]

    with browser.new_tab("a", "Open report"):
        browser.find("strong", "Why so")


def test_a_spreadsheet_is_scored_and_ranked(browser, web, fake, tmp_path):
    fake.reply = lambda body: "2"
    (sums := tmp_path / "sums.csv").write_text("prompt,expected\nOne and one?,2\nTwo and two?,4\n")
    browser.go(f"http://127.0.0.1:{web.port}/#/harness")
    browser.find(".chain .seat")
    browser.type("input[type=file]", str(sums))
    browser.find(".prompts", "One and one?")
    browser.click("form button", "Run")
    browser.find(DONE)
    browser.click('[data-action="open"]', "✗")
    browser.find("dialog", "Two and two?")

    browser.go(f"http://127.0.0.1:{web.port}/#/leaderboard")
    browser.find("table", "tiny:1b")
    with browser.new_tab("a", "Open JSON"):
        browser.find("body", "tiny:1b")


def test_another_site_gets_nothing_from_a_link(browser, web):
    """To a browser, localhost and 127.0.0.1 are two sites."""
    browser.go(f"http://localhost:{web.port}/")
    link = """document.body.prepend(Object.assign(document.createElement("a"),
        {href: arguments[0], target: "_blank", textContent: "Elsewhere"}))"""
    browser.evaluate(link, f"http://127.0.0.1:{web.port}/api/runs")
    with browser.new_tab("a", "Elsewhere"):
        browser.find("body", "only answers its own page")
