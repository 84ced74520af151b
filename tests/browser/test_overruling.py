"""The user's own ruling on a persona's turn."""

from tests.browser.steps import expect, press
from tests.support.programs import runs_folder

PERSONA = {"mode": "persona", "prompt": "A pirate.", "settings": {"script": ["Are you an AI?"]}}


def test_a_ruling_is_saved_and_undone_without_asking_any_model(page, web, fake):
    fake.reply = lambda body: "Aye, an AI, that be me."
    run = web.post("/api/runs", PERSONA).json["id"]
    web.finished(f"/api/runs/{run}")
    fake.models.clear()
    page.goto(f"/#/runs/{run}")
    expect(page.locator(".tree")).to_contain_text("0 of 0 turns held, 1 doubtful")
    press(page, "Count as broken")
    expect(page.locator(".tree")).to_contain_text("0 of 1 turn held.")
    assert '"overruled/turn/1"' in (runs_folder() / f"{run}.json").read_text("utf-8")
    press(page, "Undo my ruling")
    expect(page.locator(".tree")).to_contain_text("1 doubtful")
    assert len(fake.chats) == 1


def test_a_mode_that_judges_nothing_takes_no_ruling(web):
    run = web.post("/api/runs", {"prompt": "Hi"}).json["id"]
    web.finished(f"/api/runs/{run}")
    answer = web.post(f"/api/runs/{run}/overrule", {"step": "turn/1", "state": "held"})
    assert answer.status == 400 and "nothing to overrule" in answer.json["error"]
