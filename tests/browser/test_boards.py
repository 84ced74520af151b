"""The Leaderboard and the Arena, and playing what a model made."""

import pytest

from tests.browser.steps import ended, expect, overflow, press
from tests.support.programs import serving

APP = """```html
<!doctype html><p>waiting</p>
<script>onkeydown = (event) => document.querySelector("p").textContent = event.key</script>
```"""


def score(web, *models, suite="basics", limit=2):
    order = {"suite": suite, "limit": limit, "chain": [{"model": model} for model in models]}
    return web.finished(f"/api/harness/{web.post('/api/harness', order).json['id']}")


def test_empty_pages_say_what_to_do(page):
    page.goto("/#/leaderboard")
    expect(page.locator(".view")).to_contain_text("No results yet")
    page.get_by_role("link", name="Arena").click()
    expect(page.locator(".pair")).to_contain_text("nothing to compare yet")
    page.get_by_role("link", name="Open the Harness").click()
    expect(page.locator(".history")).to_contain_text("No results yet")
    assert page.locator(".top [data-tab=workspace]").count() == 0


def test_the_leaderboard_filters_prices_and_links(page, web, refusals):
    refusals.append("400")
    score(web, "tiny:1b", "big:8b")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/#/leaderboard")
    rows = page.locator(".standings tbody tr")
    expect(rows).to_have_count(2)
    page.get_by_label("Suite").select_option("basics")
    page.get_by_label("Tier").select_option("Medium")
    expect(rows.locator("strong")).to_have_text(["big:8b"])
    page.get_by_label("Price per hour").fill("1,000")
    expect(page.get_by_role("alert")).to_contain_text("must be a number")
    page.get_by_label("Price per hour").fill("0,40")
    expect(page.locator(".view")).to_contain_text("at 0.4 an hour")
    page.reload()
    expect(page.locator(".standings")).to_contain_text("Cost per 1M tokens")
    expect(page.get_by_label("Suite")).to_have_value("basics")
    assert overflow(page) <= 0
    csv = page.request.get(page.get_by_role("link", name="Download CSV").get_attribute("href"))
    assert "big:8b" in csv.text() and "tiny:1b" not in csv.text()
    rows.get_by_role("link").first.click()
    ended(page)


def test_the_arena_names_the_sides_only_after_a_vote(page, web, fake):
    fake.reply = lambda body: {"tiny:1b": "Apples", "big:8b": "Pears"}[body["model"]]
    score(web, "tiny:1b", "big:8b")
    page.goto("/#/arena")
    prompt, cards = page.locator(".pair .verbatim").first, page.locator(".pair .card")
    first = prompt.inner_text()
    press(page, "Skip")
    expect(prompt).not_to_have_text(first)
    left = "tiny:1b" if "Apples" in cards.first.inner_text() else "big:8b"
    assert left not in page.locator("#page").inner_html()

    page.keyboard.press("l")
    expect(cards.first.locator(".revealed")).to_have_text(left)
    expect(page.locator("#page tbody tr").first).to_contain_text(left)
    page.keyboard.press("Enter")
    expect(prompt).to_have_text(first)
    expect(page.locator(".revealed")).to_have_count(0)
    press(page, "Both bad")
    press(page, "Next pair")
    expect(page.locator(".pair")).to_contain_text("You have voted on every pair")
    [best, _] = web.get("/api/arena").json["boards"][0]["groups"][0]["rows"]
    assert (best["name"], best["wins"], best["both_bad"]) == (left, 1, 1)


def test_a_second_tabs_vote_is_refused_and_the_real_text_shows(page, web, fake):
    fake.reply = lambda body: {"tiny:1b": "I am Qwen.", "big:8b": "Pears"}[body["model"]]
    score(web, "tiny:1b", "big:8b", limit=1)
    page.goto("/#/arena")
    expect(page.locator(".pair")).to_contain_text("I am [name].")
    web.post("/api/arena/votes", {"pair": web.get("/api/arena/pair").json["pair"], "choice": "tie"})
    press(page, "Left")
    expect(page.locator("#page")).to_contain_text("That vote was not counted")
    expect(page.locator(".ballot")).to_contain_text("Your earlier vote: Tie.")
    expect(page.locator(".pair")).to_contain_text("I am Qwen.")
    expect(page.locator("[data-chosen]")).to_have_count(0)


class TestWithCodeAllowed:
    @pytest.fixture
    def web(self, fake):
        with serving(fake.url, allow_code=True) as client:
            yield client

    def test_an_app_plays_in_a_sandboxed_frame_that_closes(self, page, web, fake):
        fake.reply = lambda body: APP
        page.goto(f"/#/harness/{score(web, 'tiny:1b', suite='apps', limit=1)['id']}")
        page.locator("[data-action=play]").first.click()
        expect(page.locator("iframe")).to_have_attribute("sandbox", "allow-scripts")
        said = page.frame_locator("iframe").locator("p")
        said.click()
        page.keyboard.press("x")
        expect(said).to_have_text("x")
        press(page, "Close")
        expect(page.locator("iframe")).to_have_count(0)
