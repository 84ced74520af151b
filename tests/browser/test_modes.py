"""Each mode from the form to the report."""

import io
from pathlib import Path

import pytest
from PIL import Image

from modes import MODES
from tests.browser.steps import ended, expect, open_tab, outline, overflow, press, record, start
from tests.support.fake_ollama import FakeModel, Reply

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
ANSWER = f"""## Plan
1. **First** part, {MARKUP}
2. See [the source](https://example.org/page) and {"long" * 40}

| Item | Price |
|:-:|--:|
| Ball | 0.05 |

```html
{MARKUP}
```"""


def photo():
    data = io.BytesIO()
    Image.new("RGB", (900, 300), "teal").save(data, "PNG")
    return {"name": "<b>wide.png", "mimeType": "image/png", "buffer": data.getvalue()}


@pytest.mark.parametrize("mode", [m for m in MODES if m.has_tab], ids=lambda mode: mode.name)
def test_a_mode_runs_reopens_and_reports_the_same_view(page, fake, mode):
    fake.reply = lambda body: Reply(ANSWER, delay=0.001)
    page.set_viewport_size({"width": 390, "height": 800})
    open_tab(page, mode.name)
    if mode.photos:
        page.locator("input[type=file]").set_input_files(photo())
    start(page, f"What of {MARKUP}?")
    ended(page)
    live, run = outline(page), record(page)
    assert (run["mode"], run["status"]) == (mode.name, "done")
    assert {call["finish"] for call in run["calls"]} == {"answered"}
    expect(page.locator(".prompt")).to_contain_text(MARKUP)
    expect(page.locator(".run .prose li").first).to_have_text(f"First part, {MARKUP}")
    assert page.locator(".run :is(script, a, b, img[onerror])").count() == 0
    assert page.locator(".link").first.get_attribute("title") == "https://example.org/page"

    page.goto("/")
    page.get_by_role("region", name="Previous runs").get_by_role("link").click()
    ended(page)
    assert outline(page) == live
    expect(page.locator(".top [aria-current]")).to_have_text(mode.title)

    with page.expect_popup() as popup:
        page.get_by_role("link", name="Open report").click()
    report = popup.value
    assert outline(report) == live
    report.wait_for_load_state()
    widths = report.locator("img").evaluate_all("all => all.map((img) => img.naturalWidth)")
    assert widths == [900] * bool(mode.photos)
    report.set_viewport_size({"width": 390, "height": 800})
    for tab in (page, report):
        tab.locator("details").evaluate_all("all => all.forEach((fold) => fold.open = true)")
        assert overflow(tab) == 0

    with page.expect_download() as download:
        page.get_by_role("link", name="Download Markdown").click()
    assert download.value.suggested_filename == f"{run['id']}.md"
    assert Path(download.value.path()).read_text("utf-8").startswith(f"# {mode.title}")


def test_settings_show_when_they_apply_and_reach_the_run(page):
    open_tab(page, "roundtable")
    moderator, self_vote = page.get_by_label("Moderator", exact=True), page.get_by_role("checkbox")
    page.get_by_label("Ending").select_option("vote")
    expect(moderator).to_be_hidden()
    self_vote.check()
    page.get_by_label("Ending").select_option("moderator")
    expect(self_vote).to_be_hidden()
    moderator.select_option("big:8b")
    page.get_by_label("Temperature of Moderator").fill("1.5")
    page.get_by_label("Rounds").fill("0")
    page.get_by_text("System prompt and limits").click()
    page.locator(".composer").get_by_label("System prompt", exact=True).fill("Be brief.")
    page.get_by_label("Max tokens").fill("50")
    page.reload()
    start(page)
    ended(page)
    run = record(page)
    assert run["settings"] == {"rounds": 0, "ending": "moderator", "self_vote": False}
    assert (run["rule"], run["max_tokens"]) == ("Be brief.", 50)
    last = run["chain"][-1]
    assert (last["role"], last["model"], last["temperature"]) == ("moderator", "big:8b", 1.5)


def test_a_preset_fills_fields_that_can_be_edited_and_come_back(page):
    open_tab(page, "vision")
    page.get_by_label("Start from a preset").select_option("Book cover")
    press(page, "Remove Fields 2")
    press(page, "Add to Fields")
    page.keyboard.type("price")
    page.get_by_label("Fields 4: kind").select_option("money")
    page.locator("input[type=file]").set_input_files(photo())
    start(page, "")
    ended(page)
    fields = [["title", "text"], ["authors", "list"], ["publisher", "text"], ["price", "money"]]
    assert record(page)["settings"]["field"] == fields

    page.evaluate("localStorage.clear()")
    page.reload()
    press(page, "Edit and run again")
    expect(page.get_by_label("Fields 4: name")).to_have_value("price")
    expect(page.locator(".thumbnails small")).to_have_text(["<b>wide.png"])


def test_a_printed_report_hides_no_answer(page, fake):
    fake.reply = lambda body: "line\n\n" * 30 + "The end."
    open_tab(page, "roundtable")
    start(page)
    ended(page)
    page.goto(page.get_by_role("link", name="Open report").get_attribute("href"))
    turn, verdict = page.locator(".turn .prose").first, page.locator(".final .prose").last
    height = "(e) => e.closest('.card').offsetHeight"
    assert max(turn.evaluate(height), verdict.evaluate(height)) < 300
    page.emulate_media(media="print")
    assert min(turn.evaluate(height), verdict.evaluate(height)) > 600
    expect(page.get_by_text("Show all").last).to_be_hidden()


def test_a_long_name_leaves_the_timings_in_view(page, fake):
    fake.models.append(FakeModel("hf.co/bartowski/Llama-3.2-1B-Instruct-GGUF:Q4_K_M", 1))
    open_tab(page)
    start(page)
    ended(page)
    hidden = "(box) => box.scrollWidth - box.clientWidth"
    expect(page.locator(".timings")).to_contain_text("bartowski")
    assert page.locator(".done .scroll").evaluate(hidden) == 0
    page.goto(page.get_by_role("link", name="Open report").get_attribute("href"))
    page.set_viewport_size({"width": 900, "height": 800})
    assert page.locator(".done .scroll").evaluate(hidden) == 0
