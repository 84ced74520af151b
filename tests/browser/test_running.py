"""A run under way: stopping it, losing sight of it, and replying to it."""

import json

from tests.browser.steps import card, ended, expect, open_tab, press, record, run, start
from tests.support.fake_ollama import Reply
from tests.support.programs import asked, runs_folder


def begin(page):
    open_tab(page)
    start(page)
    expect(card(page, "tiny:1b").locator(".prose")).to_have_text("first")


def test_a_reload_picks_the_run_up(page, hold):
    begin(page)
    expect(page.locator(".memory .name")).to_have_text(["tiny:1b"])
    page.reload()
    expect(card(page, "tiny:1b").locator(".prose")).to_have_text("first")
    page.get_by_role("link", name="Debate", exact=True).click()
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()
    page.get_by_role("link", name="Blind", exact=True).click()
    expect(page.locator(".composer .stop")).to_have_text("Stop")
    hold.set()
    ended(page)
    expect(page.locator(".cards .prose")).to_have_text(["first second"] * 4)
    expect(page.locator(".memory li")).to_have_count(4)


def test_a_dropped_stream_is_taken_up_again(page, web, hold, refusals):
    def cut_short(route):
        with web.open("GET", "/" + route.request.url.split("/", 3)[3]) as stream:
            first = next(line for line in stream if line.startswith(b"data:"))
        route.fulfill(content_type="text/event-stream", body=b"retry: 1000\n" + first + b"\n")

    page.route("**/events", cut_short)
    open_tab(page)
    start(page)
    expect(page.locator(".state")).to_contain_text("Connection lost")
    page.get_by_text("Details", exact=True).click()
    refusals.append("ERR_FAILED")
    page.route("**/stop", lambda route: route.abort())
    press(page.locator(".composer"), "Stop")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    hold.set()
    page.unroute_all(behavior="wait")
    ended(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator(".cards .prose")).to_have_text(["first second"] * 4)
    expect(page.locator('[data-key="Details"]')).to_have_attribute("open", "")


def test_stop_lets_the_message_finish_and_saves_nothing_until_keep(page, fake, hold):
    begin(page)
    press(page.locator(".composer"), "Stop")
    expect(page.locator(".state")).to_contain_text("Stopping")
    hold.set()
    ended(page, "stopped")
    expect(page.locator(".cards .prose")).to_have_text(["first second"])
    expect(page.locator(".history")).to_contain_text("No runs yet")
    assert len(fake.chats) == 1 and list(runs_folder().iterdir()) == []
    expect(page.get_by_text("This run isn't saved")).to_be_visible()
    press(page, "Keep")
    expect(page.locator(".entries .badge")).to_have_text("stopped")
    expect(page.get_by_text("This run isn't saved")).to_be_hidden()


def test_an_answer_that_was_being_read_stays_open(page, fake, hold):
    fake.reply = lambda body: Reply("first " + "line\n\n" * 9, hold=hold)
    begin(page)
    hold.set()
    ended(page)
    toggle = card(page, "tiny:1b").locator(".more")
    expect(toggle).to_have_attribute("open", "")
    page.reload()
    expect(toggle).not_to_have_attribute("open", "")


def test_a_turn_that_was_being_read_stays_open(page, hold):
    open_tab(page, "roundtable")
    start(page)
    turn = page.locator(".turn .prose").first
    turn.scroll_into_view_if_needed()
    hold.set()
    ended(page)
    expect(turn).to_be_visible()


def test_failed_and_empty_seats_are_no_plain_success(page, fake):
    replies = {"tiny:1b": Reply(status=400, error="no"), "mid:3b": ""}
    fake.reply = lambda body: replies.get(body["model"], "Hello")
    open_tab(page)
    run(page)
    expect(page.locator(".state")).to_have_text(
        "Done, but 1 of 4 calls failed and 1 of 4 calls came back empty"
    )
    badges = page.locator(".timings .badge")
    expect(badges).to_have_text(["failed", "answered", "empty", "answered"])
    expect(page.locator(".entries .badge")).to_have_text("incomplete")


def test_a_second_press_stops_at_once(page, hold):
    begin(page)
    press(page.locator(".composer"), "Stop")
    press(page.locator(".composer"), "Stop now")
    ended(page, "stopped")
    assert [call["finish"] for call in record(page)["calls"]] == ["stopped"]
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()


def test_a_double_click_on_run_starts_one_run_and_lets_it_go_on(page, web, hold):
    open_tab(page)
    page.locator(".prompt-box").fill("Hi")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".composer .stop")).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    hold.set()
    ended(page)
    assert web.get("/api/runs").json["total"] == 1


def test_a_selection_and_an_open_row_outlast_the_stream(page, fake, hold):
    fake.reply = lambda body: Reply("first " + "and more " * 60, hold=hold)
    begin(page)
    row = page.locator("[data-action=expand]").first
    row.press("Enter")
    card(page, "tiny:1b").locator(".prose p").evaluate(
        "(p) => getSelection().setBaseAndExtent(p.firstChild, 0, p.firstChild, 5)"
    )
    hold.set()
    ended(page)
    assert page.evaluate("getSelection().toString()") == "first"
    expect(row).to_be_focused()
    expect(page.locator("tr.detail:visible")).to_contain_text("first and more")


def test_a_reply_goes_to_one_model_and_spares_another_half_typed(page, fake):
    open_tab(page)
    run(page)
    fake.reply = lambda body: Reply("Because of this.", delay=0.1)
    page.get_by_label("Reply to big:8b").fill("half a thou")
    box = page.get_by_label("Reply to mid:3b")
    box.fill("Why?")
    box.press("Enter")
    expect(card(page, "mid:3b").locator(".chat .prose")).to_have_text("Because of this.")
    expect(box).to_be_focused()
    expect(box).to_have_value("")
    expect(page.get_by_label("Reply to big:8b")).to_have_value("half a thou")
    assert [(body["model"], asked(body)) for body in fake.chats[4:]] == [("mid:3b", "Why?")]
    page.reload()
    expect(card(page, "mid:3b").locator(".chat")).to_contain_text("Why?")


def test_a_reply_that_is_stopped_fails_or_is_refused_keeps_its_text(page, fake, hold, refusals):
    held, fake.reply = fake.reply, lambda body: "Hello"
    open_tab(page)
    run(page)
    box, own = page.get_by_label("Reply to tiny:1b"), card(page, "tiny:1b")
    box.fill("Why?")

    fake.reply = held
    press(own, "Send")
    expect(own.locator(".chat .prose")).to_have_text("first")
    page.locator(".composer .stop").dblclick()
    expect(box).to_have_value("Why?")

    fake.reply = lambda body: Reply(status=500, error="the runner died")
    press(own, "Send")
    expect(own).to_contain_text("the runner died")
    expect(box).to_have_value("Why?")

    refusals.append("400")
    del fake.models[0]
    press(own, "Send")
    expect(own.get_by_role("alert")).to_contain_text("No model named 'tiny:1b'")
    expect(box).to_have_value("Why?")


def test_density_holds_for_rounds_that_arrive_later(page, hold):
    open_tab(page, "roundtable")
    start(page)
    press(page, "Full")
    hold.set()
    ended(page)
    turns, rounds = page.locator(".turn[open]"), page.locator('details[data-level="1"][open]')
    assert (rounds.count(), turns.count()) == (3, 9)
    press(page, "Compact")
    assert (rounds.count(), turns.count()) == (3, 0)
    press(page, "Rounds")
    assert (rounds.count(), turns.count()) == (0, 0)


SPEECH = """
window.spoken = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
const voices = [["Cloud", false], ["Ann", true], ["Bob", true]];
Object.defineProperty(window, "speechSynthesis", { value: {
    getVoices: () => voices.map(([name, localService]) => ({ name, localService, lang: "en-US" })),
    speak(said) { spoken.push([said.voice.name, said.text]); setTimeout(said.onend); },
    cancel() {},
    addEventListener() {},
} });
"""


def test_a_group_chat_has_characters_goes_on_and_is_read_by_on_device_voices(page, fake):
    fake.reply = lambda body: f"Line **{len(fake.chats)}**."
    page.add_init_script(SPEECH)
    open_tab(page, "groupchat")
    press(page, "Remove mid:3b")
    page.get_by_label("Rounds").fill("1")
    page.get_by_label("Name of tiny:1b").fill("Zed")
    page.get_by_label("Persona of tiny:1b").fill("You love trams.")
    page.get_by_label("Preset persona for eyes:2b").select_option("Poet")
    voice = page.get_by_label("Voice of tiny:1b")
    expect(voice.locator("option")).to_have_text(["Any on-device voice", "Ann", "Bob"])
    voice.select_option("Bob")
    zed, poet = run(page)["chain"]
    assert (zed["name"], zed["persona"], poet["name"]) == ("Zed", "You love trams.", "Poet")
    assert page.evaluate("spoken") == []

    press(page, "Read aloud")
    page.locator(".reply textarea").fill("And buses?")
    press(page, "Go on")
    expect(page.locator("[data-speak]")).to_have_count(4)
    page.wait_for_function("() => spoken.length >= 4")
    assert page.evaluate("spoken") == [["Bob", f"Line {n}."] for n in (1, 2, 3, 4)]
    assert "And buses?" in json.dumps(fake.chats[-1])
