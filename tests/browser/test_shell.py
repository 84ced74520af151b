"""Previous runs, saving, what is missing, and what the page costs and looks like."""

import json
import re
import shutil

import pytest

from tests.browser.steps import chain, ended, expect, open_tab, press, run
from tests.support.fake_ollama import Reply
from tests.support.programs import runs_folder

PICKER = """window.showSaveFilePicker = async () => ({
    name: window.chosen,
    createWritable: async () => ({
        write: async (blob) => { window.written = await blob.text(); },
        close() {},
    }),
})"""


def save_run(web, prompt, mode="blind"):
    order = {"mode": mode, "prompt": prompt, "chain": [{"model": "tiny:1b"}] * 2}
    return web.finished(f"/api/runs/{web.post('/api/runs', order).json['id']}")


def rewrite(record, **changes):
    changed = record | changes
    (runs_folder() / f"{changed['id']}.json").write_text(json.dumps(changed))


def test_previous_runs_are_paged_filtered_and_searched(page, web):
    first = save_run(web, "Apples")
    for number in range(22):
        rewrite(first, id=f"copy-{number}", prompt=f"Plums {number}")
    save_run(web, "Pears", "orchestrator")
    (runs_folder() / "broken.json").write_text("{")
    open_tab(page)
    titles = page.locator(".entries .title")
    press(page, "Show more (4)")
    expect(titles).to_have_count(24)
    expect(page.locator(".history")).to_contain_text("1 file could not be read")
    page.get_by_label("Search previous runs").fill("APPLES")
    expect(titles).to_have_text(["Apples"])
    page.get_by_label("Filter by mode").select_option("Orchestrator")
    expect(page.locator(".history")).to_contain_text("No run matches")
    page.get_by_label("Search previous runs").fill("")
    expect(titles).to_have_text(["Pears"])


def test_save_writes_by_the_names_ending(page, web):
    save_run(web, "Apples")
    page.add_init_script(PICKER)
    open_tab(page)
    for name, opening in (("a.md", "# Blind"), ("a.HTML", "<!doctype html>")):
        page.evaluate("(name) => window.chosen = name", name)
        press(page, "Save Apples")
        expect(page.locator("#toasts")).to_contain_text(f"Saved as {name}")
        assert page.evaluate("written").startswith(opening)


def test_save_without_a_picker_asks_the_mac_or_downloads(page, web, refusals):
    saved = save_run(web, "Apples")
    page.add_init_script(
        """delete window.showSaveFilePicker;
        Object.defineProperty(navigator, "platform", { value: "MacIntel" })"""
    )
    open_tab(page)
    page.route("**/save", lambda route: route.fulfill(json={"saved": "mine.html"}))
    press(page, "Save Apples")
    expect(page.locator("#toasts")).to_contain_text("Saved as mine.html")
    refusals.append("501")
    page.route("**/save", lambda route: route.fulfill(status=501, json={"error": "No dialog."}))
    with page.expect_download() as download:
        press(page, "Save Apples")
    assert download.value.suggested_filename == f"{saved['id']}.md"

    refusals.append("404")
    (runs_folder() / f"{saved['id']}.json").unlink()
    press(page, "Save Apples")
    expect(page.get_by_text("Not saved. Nothing is saved")).to_be_in_viewport()


def test_without_ollama_the_page_says_so_and_opens_saved_runs(page, web, fake, refusals):
    save_run(web, "Apples")
    fake.stop()
    refusals.append("503")
    page.goto("/")
    expect(page.locator("#outage")).to_contain_text(
        re.compile(f"{fake.url}.*Start Ollama, or install")
    )
    page.locator(".prompt-box").fill("Hi")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("Start Ollama")
    page.get_by_role("link", name="Apples").click()
    ended(page)
    expect(page.locator(".cards .prose")).to_have_text(["Hello from the fake."] * 2)


def test_examples_are_offered_without_ollama_and_can_only_be_read(page, web, fake, example_folder):
    save_run(web, "Apples")
    fake.reply = lambda body: Reply("cut short", ending="length")
    web.events(f"/api/harness/{web.post('/api/harness', {'limit': 1}).json['id']}")
    shutil.move(runs_folder(), example_folder)
    fake.stop()
    page.goto("/")
    page.get_by_role("link", name="Blind: Apples").click()
    expect(page.locator(".run > .notice")).to_contain_text("an example, not one of yours")
    expect(page.locator(".history")).to_contain_text("No runs yet")
    assert page.locator(".reply").count() > page.locator(".reply:visible").count() == 0
    press(page, "Edit and run again")
    expect(page.locator(".prompt-box")).to_have_value("Apples")
    expect(chain(page)).to_have_count(0)

    page.locator("#tools").get_by_role("link", name="Harness").click()
    page.get_by_role("link", name="basics").click()
    page.locator(".grid td").first.click()
    expect(page.locator("dialog")).to_contain_text("cut short")
    expect(page.locator(".bar button:visible")).to_have_count(0)


def test_models_that_arrive_later_are_found_by_checking_again(page, fake):
    models, fake.models = fake.models, []
    page.goto("/")
    expect(page.locator("#outage")).to_contain_text("No chat model is installed")
    fake.models = models
    press(page, "Check again")
    expect(chain(page)).to_have_count(4)
    expect(page.locator("#outage")).to_be_hidden()
    fake.models = models[:1]
    press(page, "Refresh")
    page.get_by_role("link", name="Vision").click()
    expect(page.locator(".side")).to_contain_text("No vision model is installed. Get one")


def test_what_cannot_be_run_or_opened_says_why(page, web, refusals):
    refusals += ["400", "404"]
    rewrite(save_run(web, "Apples"), id="odd", mode="telepathy")
    open_tab(page)
    press(page, "Run")
    expect(page.locator(".composer").get_by_role("alert")).to_contain_text("prompt is empty")
    for name, reason in (("gone", "gone"), ("odd", "There is no mode 'telepathy'")):
        page.goto(f"/#/runs/{name}")
        expect(page.locator(".viewer").get_by_role("alert")).to_contain_text(reason)
        expect(page.get_by_role("link", name="Open report")).to_be_hidden()


def test_an_idle_page_asks_for_nothing_and_animates_nothing(page):
    page.clock.install()
    open_tab(page)
    run(page)
    expect(page.locator(".memory li")).to_have_count(4)
    expect(page.locator(".entries button")).to_have_count(1)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.clock.run_for("10:00")
    page.wait_for_timeout(1200)  # an event stream left open would reconnect by now
    assert requests == [] and page.evaluate("document.getAnimations().length") == 0


def test_every_control_has_a_name(page, web):
    page.goto(f"/#/runs/{save_run(web, 'Apples')['id']}")
    ended(page)
    seen = page.locator("body").aria_snapshot()
    for name in (mode["name"] for mode in web.get("/api/modes").json["modes"] if mode["has_tab"]):
        open_tab(page, name)
        seen += "\n" + page.locator("body").aria_snapshot()
    roles = "button|link|textbox|searchbox|combobox|slider|spinbutton|checkbox"
    names = re.findall(rf'- \'?(?:{roles})\b(?: "(.*?)")?', seen)
    assert len(names) > 200 and all(re.search(r"\w", name) for name in names)


def luminance(colour):
    digits = colour[1:] if len(colour) == 7 else "".join(2 * digit for digit in colour[1:])
    shares = [byte / 255 for byte in bytes.fromhex(digits)]
    linear = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares]
    return sum(weight * share for weight, share in zip((0.2126, 0.7152, 0.0722), linear))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_aa_contrast(page, scheme):
    page.emulate_media(color_scheme=scheme)
    open_tab(page)
    inks = ["text", "muted", "accent", *(f"seat-{n}" for n in range(8))]
    pairs = [(ink, ground) for ink in inks for ground in ("page", "surface", "sunken")]
    pairs += [(tone, f"{tone}-wash") for tone in ("accent", "good", "warn", "bad")]
    pairs += [("on-accent", "accent"), ("muted", "accent-wash"), ("surface", "bad")]
    colours = page.evaluate(
        """(pairs) => pairs.map((pair) => pair.map(
            (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`)))""",
        [list(pair) for pair in pairs],
    )
    for pair, both in zip(pairs, colours):
        dark, light = sorted(map(luminance, both))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_a_first_visit_offers_both_ways_in(page):
    page.goto("/")
    page.get_by_role("link", name="Find the best model for my task").click()
    expect(page.get_by_role("form", name="New harness run")).to_be_visible()
    page.evaluate("localStorage.clear()")
    page.go_back()
    press(page, "Ask once and compare")
    expect(page.locator(".prompt-box")).to_be_focused()
    page.reload()
    expect(page.locator(".prompt-box")).to_be_visible()
    expect(page.locator(".welcome")).to_be_hidden()
