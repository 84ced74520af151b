"""The user's own task on the page: from a file to the prompts that are sent."""

import io
from pathlib import Path

import pytest
from PIL import Image

from tests.browser.steps import chain, ended, expect, open_tab, overflow, press, run
from tests.support.programs import runs_folder

CITIES = b"country,capital,system\nPeru,Lima,Be brief.\nChad,N'Djamena,Be brief.\n"
SUMS = b"prompt,expected\nWhat is 2+2?,%d\n"
WORKBOOK = Path(__file__).parent.parent / "suites" / "workbooks" / "sheets-libreoffice.xlsx"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def page(page, fake):
    fake.reply = lambda body: "4"
    page.goto("/#/harness")
    expect(chain(page).first).to_be_visible()
    return page


def upload(page, files):
    kind = lambda name: "image/jpeg" if name.lower().endswith(".jpg") else "text/plain"  # noqa: E731
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": kind(name), "buffer": data} for name, data in files.items()]
    )


def shown(page, part):
    return page.locator(f".prompts [data-part={part}]")


def run_suite(page):
    with page.expect_navigation():
        press(page, "Run")
    ended(page)
    return page.request.get(f"/api/harness/{page.url.rpartition('/')[2]}").json()


def sideways_photo():
    picture, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20), "red").save(picture, "JPEG", exif=exif)
    return picture.getvalue()


def test_a_refused_sheet_is_settled_remembered_and_sent_as_shown(page, fake):
    page.set_viewport_size({"width": 390, "height": 800})
    upload(page, {"cities.csv": CITIES})
    expect(page.get_by_role("alert")).to_contain_text("Tick it under Expected")
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_disabled()
    page.get_by_label("Expected: capital").check()
    page.get_by_label("Template").fill("Capital of {contry}?")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean country?")
    page.get_by_label("Template").fill("Capital of {country}?")
    expect(shown(page, "Prompt")).to_have_text(["Capital of Peru?", "Capital of Chad?"])
    assert overflow(page) <= 0

    page.reload()
    page.get_by_text("Columns and prompts").click()
    expect(page.get_by_label("Template")).to_have_value("Capital of {country}?")
    expect(shown(page, "Expected").first).to_have_text("contains: Lima")
    page.get_by_text("More options").click()
    page.locator(".composer footer").get_by_label("System prompt", exact=True).fill("No jokes.")
    page.get_by_label("Template").fill("{country}:\nits capital?")
    result = run_suite(page)  # with no pause after typing
    assert result["options"]["template"] == "{country}:\nits capital?"
    sent = [message["content"] for message in fake.chats[0]["messages"]]
    assert sent == ["Be brief.\n\nNo jokes.", "Peru:\nits capital?"]
    assert sent == [shown(page, part).first.text_content() for part in ("System", "Prompt")]


def test_a_dropped_label_sheet_can_be_left_ungraded_and_reset(page):
    rows = "".join(
        f"Film {n} was so {word}.,{word}\n" for n in range(3) for word in ("good", "bad")
    )
    page.evaluate(DROP, ["films.csv", f"text,label\n{rows}"])
    expect(shown(page, "Prompt").first).to_contain_text("exactly one of these: bad, good.")
    expect(page.locator(".columns td:first-of-type")).to_have_text(
        ["in the prompt", "right answer"]
    )
    expect(page.locator(".composer .notice")).to_have_count(0)
    page.get_by_label("Grade nothing").check()
    expect(shown(page, "Expected").first).to_contain_text("not graded")
    press(page, "Reset")
    expect(shown(page, "Expected").first).to_have_text("label: good")
    open_tab(page)
    page.evaluate(DROP, ["open.txt", "Write a poem, briefly.\nName a fruit.\n"])
    expect(shown(page, "Prompt")).to_have_text(["Write a poem, briefly.", "Name a fruit."])


def test_photos_come_with_their_sheet_or_after_and_each_model_reads_alone(page):
    sheet = b"file,total\nscans/one.jpg,4\ntwo.jpg,5\n"
    upload(page, {"ONE.JPG": sideways_photo(), "tills.csv": sheet})
    expect(page.locator(".composer .notice.warn")).to_contain_text(
        "1 file to add, or drop here: two"
    )
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_disabled()
    upload(page, {"two.jpg": b"no photo"})
    expect(page.get_by_role("alert")).to_contain_text("two.jpg is not an image")
    upload(page, {"two.jpg": sideways_photo()})
    expect(page.locator(".composer .notice")).to_have_count(0)
    expect(chain(page)).to_have_text(["eyes:2b"])
    expect(page.locator(".chair.apart")).to_have_count(0)
    result = run_suite(page)
    assert [(setup["name"], setup["kind"]) for setup in result["setups"]] == [("eyes:2b", "alone")]
    assert [score["outcome"] for score in result["scores"]] == ["pass", "fail"]
    saved = (runs_folder() / "images" / result["photos"]["scans/one.jpg"]["id"]).read_bytes()
    assert Image.open(io.BytesIO(saved)).size == (20, 40)


def test_a_corrected_upload_says_so_is_rescored_and_can_be_undone(page):
    upload(page, {"sums.csv": SUMS % 5})
    expect(shown(page, "Expected")).to_have_text("number: 5")
    run_suite(page)
    upload(page, {"sums.csv": SUMS % 4})
    expect(page.locator(".composer .notice")).to_contain_text("replaced the earlier sums.csv")
    expect(page.locator(".grid td.good")).to_have_count(0)
    press(page, "Rescore")
    expect(page.locator(".grid td.good").first).to_be_visible()
    press(page.locator(".composer"), "Undo")
    expect(shown(page, "Expected")).to_have_text("number: 5")


def test_an_added_case_is_warned_of_edited_removed_and_brought_back(page):
    open_tab(page)
    run(page, "Who?")
    press(page, "Add to suite")
    page.get_by_label("Right answer").fill("Ada or Grace")
    press(page, "Add")
    expect(page.locator("dialog .notice.warn")).to_be_visible()
    press(page.locator("dialog"), "Edit")
    page.get_by_label("Right answer").fill("Adda")
    press(page.locator("dialog"), "Save")
    page.get_by_role("link", name="Open your suite in the Harness").click()
    press(page, "Edit cases")
    press(page, "Edit who")
    expect(page.get_by_label("Right answer")).to_have_value("Adda")
    page.get_by_label("Right answer").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator("dialog code")).to_have_text("contains: Ada")
    suite = page.locator(".suite select")
    press(page, "Remove who")
    expect(suite).to_have_value("basics")
    press(page, "Undo")
    expect(suite).to_have_value("own/mine.json")
    expect(shown(page, "Expected")).to_have_text("contains: Ada")


def test_a_workbook_is_run_from_the_sheet_that_was_chosen(page):
    upload(page, {"book.xlsx": WORKBOOK.read_bytes()})
    page.get_by_label("Sheet", exact=True).select_option("Spare")
    result = run_suite(page)
    assert (result["options"]["sheet"], result["suite"]["name"]) == ("Spare", "book (Spare)")
    assert result["cases"][0]["prompt"] == shown(page, "Prompt").first.text_content()


def test_a_spreadsheet_dropped_on_another_tab_is_one_click_from_its_result(page):
    open_tab(page, "vision")
    page.evaluate(DROP, ["sums.csv", (SUMS % 4).decode()])
    expect(shown(page, "Expected")).to_have_text("number: 4")
    modes = page.get_by_label("Mode", exact=True).locator("option")
    expect(modes).to_have_text(["Each model alone", "Orchestrator", "Debate"])
    assert run_suite(page)["suite"]["name"] == "sums"
    open_tab(page, "vision")
    expect(page.locator(".dropzone .notice")).to_have_count(0)


def test_run_waits_for_the_suite_that_was_asked_for_and_never_takes_another(page, web, refusals):
    refusals.append("400")
    web.post("/api/suites/mine/cases", {"prompt": "2+2?", "expected": "4"})
    held = []

    def run_while_loading(ask):
        page.route("**/api/suites*", lambda route: held.append(route), times=1)
        with page.expect_request("**/api/suites*"):
            ask()
        press(page, "Run")
        held.pop().continue_()

    run_while_loading(lambda: upload(page, {"empty.csv": b""}))
    expect(page.locator(".composer")).to_contain_text("because the upload failed")
    run_while_loading(lambda: page.goto("/#/harness/suite/own%2Fgone.csv"))
    expect(page.locator(".composer")).to_contain_text("that suite could not be opened")
    run_while_loading(lambda: page.goto("/#/harness/suite/own%2Fmine.json"))
    ended(page)
    assert [each["suite"] for each in web.get("/api/harness").json["results"]] == ["mine"]
