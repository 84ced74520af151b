"""A seat's own settings, and forms that follow from the server's declarations."""

import json

import pytest

from tests.browser.steps import chain, ended, expect, open_tab, overflow, press, run
from tests.support.fake_ollama import FakeModel

THINKS = ("completion", "thinking")


@pytest.fixture(autouse=True)
def two_models(fake):
    fake.models[:] = [FakeModel("plain:1b"), FakeModel("wise:3b", 3_000_000_000, THINKS, 8192, 0.6)]


def seat(page, place):
    return page.locator(".chain .chair").nth(place)


def unfold(row):
    row.locator("summary").click()
    return row


def control(row, name):
    return row.get_by_label(name, exact=True)


def sent(page, route):
    with page.expect_request(lambda r: r.method == "POST" and r.url.endswith(route)) as request:
        press(page, "Run")
    return request.value.post_data_json


def test_thinking_on_against_off_is_a_copy_with_one_change(page, fake):
    open_tab(page)
    press(page, "Remove plain:1b")
    first = unfold(seat(page, 0))
    control(first, "Thinking").select_option("on")
    control(first, "Top p").fill("0.8")
    press(page, "Duplicate wise:3b (think=on, top_p=0.8)")
    expect(control(first, "Top p")).to_be_visible()
    expect(seat(page, 1).locator("summary")).to_contain_text("Thinking: on · Top p: 0.8")
    control(unfold(seat(page, 1)), "Thinking").select_option("off")
    labels = ["wise:3b (think=on, top_p=0.8)", "wise:3b (think=off, top_p=0.8)"]
    expect(chain(page)).to_have_text(labels)
    assert [each["id"] for each in run(page)["chain"]] == labels
    asked = [(body["think"], body["options"]["top_p"]) for body in fake.chats]
    assert asked == [(True, 0.8), (False, 0.8)]


def test_typing_keeps_the_focus_and_long_labels_match_the_servers(page):
    page.set_viewport_size({"width": 390, "height": 800})
    open_tab(page)
    row, rule = unfold(seat(page, 1)), "  <b>Be 🙂 brief,\nand  " + "x" * 80
    control(row, "System prompt").click()
    page.keyboard.type(rule)
    expect(control(row, "System prompt")).to_have_value(rule)
    for name, text in {"Presence penalty": "-1.50", "Top k": "0", "Context": "4096"}.items():
        control(row, name).click()
        page.keyboard.type(text)
        expect(control(row, name)).to_be_focused()
    for _ in range(2):
        row.locator(".duplicate").click()
    seat(page, 3).get_by_role("button", name="Default temperature").click()
    assert overflow(page) == 0
    shown = chain(page).all_text_contents()
    assert shown[2].endswith("top_k=0, presence_penalty=-1.5, temperature=0) #2")
    assert [each["id"] for each in run(page)["chain"]] == shown


def test_drafts_lineups_and_running_again_keep_the_settings(page):
    open_tab(page, "roundtable")
    moderator = page.locator(".apart")
    control(unfold(seat(page, 0)), "System prompt").fill("Doubt it.")
    control(unfold(moderator), "Room to think").fill("300")
    page.get_by_label("Rounds").fill("0")
    page.get_by_label("Lineup name").fill("Mine")
    press(page, "Save lineup")
    page.reload()
    wanted = [{"rule": "Doubt it."}, {}, {"think_tokens": 300}]
    assert [each["options"] for each in run(page)["chain"]] == wanted

    for restore in ("Edit and run again", "Load Mine"):
        control(unfold(seat(page, 0)), "System prompt").fill("")
        control(unfold(moderator), "Room to think").fill("")
        expect(chain(page)).to_have_text(["plain:1b", "wise:3b"])
        press(page, restore)
        expect(chain(page)).to_have_text(["plain:1b (rule=Doubt it.)", "wise:3b"])
        expect(moderator.locator("summary")).to_contain_text("Room to think: 300")
    assert sent(page, "/api/runs")["chain"] == [
        {"model": "plain:1b", "temperature": 0, "options": {"rule": "Doubt it."}},
        {"model": "wise:3b", "temperature": 0},
    ]


def test_what_cannot_be_taken_is_disabled_with_the_reason(page):
    open_tab(page)
    plain, wise = unfold(seat(page, 0)), unfold(seat(page, 1))
    expect(control(plain, "Thinking")).to_be_disabled()
    expect(control(plain, "Room to think")).to_be_disabled()
    expect(plain.locator(".why:visible")).to_have_text(
        ["It cannot think.", "It cannot think.", "A schema needs the Harness."]
    )
    expect(wise.locator("option[value=schema]")).to_be_disabled()
    control(wise, "Room to think").fill("10")
    control(wise, "Thinking").select_option("off")
    control(wise, "Context").fill("9000")
    control(wise, "Top p").fill("8")
    expect(wise.locator(".notice")).to_contain_text(
        ["Room to think: Thinking is off.", "Context: Its context is at most 8192", "Top p: "]
    )


def test_a_refused_value_is_warned_of_and_stays_until_it_is_cleared(page, refusals):
    refusals.append("400")
    open_tab(page, "roundtable")
    moderator = unfold(page.locator(".apart"))
    control(moderator, "Thinking").select_option("on")
    control(moderator, "Moderator").select_option("plain:1b")
    expect(moderator.locator(".notice")).to_contain_text("Thinking: It cannot think.")
    expect(control(moderator, "Thinking")).to_be_visible()
    page.locator(".prompt-box").fill("Hi")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("cannot take think=on")
    press(moderator, "Clear Thinking")
    expect(moderator.locator(".notice")).to_have_count(0)
    assert sent(page, "/api/runs")["moderator"] == {"model": "plain:1b", "temperature": 0}


def test_a_lineup_with_values_that_are_refused_here_says_so(page, web):
    installed = web.get("/api/models").json
    installed["models"][1] |= {"think_choices": ["on", "low"], "refused": {"min_p": "not here."}}
    page.route("**/api/models", lambda route: route.fulfill(json=installed))
    options = {"think": "off", "format": "schema", "min_p": 0.1, "mirostat": 2}
    seats = [{"model": "wise:3b", "temperature": 0, "options": options}]
    lineups = json.dumps([{"name": "Old", "mode": "other", "chain": seats}])
    page.add_init_script(f"localStorage['local-llm-bench/lineups'] = {json.dumps(lineups)}")
    open_tab(page)
    press(page, "Load Old")
    expect(page.locator(".chain .notice")).to_contain_text(
        ["It always thinks.", "A schema needs", "Min p: Not here.", "mirostat: There is no such"]
    )
    control(unfold(seat(page, 0)), "Thinking").select_option("low")
    expect(page.locator(".chain .notice")).to_have_count(3)


def test_the_harness_scores_one_model_with_two_settings(page):
    page.goto("/#/harness")
    press(page, "Remove plain:1b")
    press(page, "Duplicate wise:3b")
    for place, think in enumerate(["on", "off"]):
        control(unfold(seat(page, place)), "Thinking").select_option(think)
    expect(seat(page, 0).locator("option[value=schema]")).to_be_enabled()
    page.get_by_label("Limit").fill("1")
    body = sent(page, "/api/harness")
    assert set(body) == {"mode", "chain", "moderator", "settings", "suite", "limit", "reuse"}
    ended(page)
    for think in ("on", "off"):
        expect(page.locator(".scores")).to_contain_text(f"wise:3b (think={think})")


def test_an_option_declared_by_the_server_gets_its_control(page, web):
    described = web.get("/api/modes").json
    options = described["options"]

    def new(name, kind, default=None, **more):
        plain = {"name": name, "label": name, "kind": kind, "default": default, "shown": "usual"}
        return options["seat"][-1] | plain | {"least": 0, "most": 0} | more

    options["harness"] += [
        new("Leeway", "share", 0.03),
        new("Tags", "names", []),
        new("Helper", "model"),
        new("Weight", "decimal", needs="Helper"),
        new("Secret", "switch", False, shown="never"),
    ]
    options["seat"].append(new("Typical", "decimal"))
    page.route("**/api/modes", lambda route: route.fulfill(json=described))
    page.route("**/api/harness", lambda route: None)
    page.goto("/#/harness")
    control(unfold(seat(page, 0)), "Typical").fill("0.5")
    control(page, "Leeway").fill("5%")
    control(page, "Tags").fill("easy sums, b")
    expect(control(page, "Weight")).to_be_hidden()
    control(page, "Helper").select_option("wise:3b")
    control(page, "Weight").fill("1234.5")
    expect(control(page, "Secret")).to_have_count(0)
    page.reload()
    expect(control(page, "Helper")).to_have_value("wise:3b")
    body = sent(page, "/api/harness")
    assert body["chain"][0]["options"] == {"Typical": 0.5}
    chosen = [body[name] for name in ("Leeway", "Tags", "Helper", "Weight")]
    assert chosen == ["5%", ["easy sums", "b"], "wise:3b", 1234.5]


def test_harness_options_that_the_release_stored_mean_the_same(page):
    options = {"prompt_tokens": "128, 512", "judge": "", "judge_by": "reference", "limit": 1}
    kept = json.dumps({"suite": "speed", "mode": "", "options": options})
    page.add_init_script(f"localStorage['local-llm-bench/harness'] = {json.dumps(kept)}")
    page.goto("/#/harness")
    expect(control(page, "Prompt sizes")).to_have_value("128, 512")
    page.get_by_role("combobox", name="Suite", exact=True).select_option("basics")
    assert not {"judge", "judge_by"} & set(sent(page, "/api/harness"))
