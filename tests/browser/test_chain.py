"""The chain panel, the catalog and lineups."""

from local_llm_bench.web.routes import models
from tests.browser.steps import chain, expect, open_tab, overflow, press, run
from tests.support.fake_ollama import FakeModel


def test_the_chain_is_reordered_by_drag_and_by_keyboard(page):
    open_tab(page)
    expect(chain(page)).to_have_text(["tiny:1b", "eyes:2b", "mid:3b", "big:8b"])
    handles = page.locator(".handle")
    handles.first.drag_to(handles.nth(2))
    expect(chain(page)).to_have_text(["eyes:2b", "mid:3b", "tiny:1b", "big:8b"])
    page.get_by_label("Move big:8b", exact=True).focus()
    for _ in range(4):
        page.keyboard.press("ArrowUp")
    order = ["big:8b", "eyes:2b", "mid:3b", "tiny:1b"]
    expect(chain(page)).to_have_text(order)
    assert [seat["id"] for seat in run(page)["chain"]] == order


def test_each_copy_has_its_own_temperature(page, fake):
    fake.models[:] = [FakeModel("tiny:1b", temperature=0.6)]
    open_tab(page)
    press(page, "Duplicate tiny:1b")
    press(page, "Duplicate tiny:1b #2")
    page.get_by_label("Temperature of tiny:1b #2").fill("1.25")
    press(page, "Default temperature for tiny:1b #3")
    expect(page.locator(".figure")).to_have_text(["0.00", "1.25", "0.60"])
    sent = [(s["id"], s["temperature"], s["default_temperature"]) for s in run(page)["chain"]]
    assert sent == [("tiny:1b", 0, False), ("tiny:1b #2", 1.25, False), ("tiny:1b #3", 0.6, True)]
    press(page, "Set all to 0")
    expect(page.locator(".figure")).to_have_text(["0.00"] * 3)

    expect(page.locator(".memory li")).to_contain_text(["tiny:1b"])
    press(page, "Unload all")
    expect(page.locator(".memory")).to_contain_text("Nothing is loaded")


def test_the_catalog_searches_sorts_filters_stars_and_counts(page, fake):
    fake.models.append(FakeModel("llama-guard3:1b", 1))
    page.set_viewport_size({"width": 390, "height": 800})
    open_tab(page)
    press(page, "Add a model")
    catalog = page.get_by_role("dialog")
    names, sunk = catalog.locator("strong"), ["llama-guard3:1b", "embed:1"]
    expect(names).to_have_text(["tiny:1b", "eyes:2b", "mid:3b", "big:8b", *sunk])
    expect(catalog.locator(".unsuited small")).to_contain_text(["safety checker", "embedding"])
    assert overflow(page) == 0
    catalog.get_by_label("Add embed:1").click(force=True)
    press(catalog, "Add mid:3b")
    press(catalog, "Remove one big:8b")
    expect(catalog.locator(".count")).to_have_text(["1", "1", "2", "0", "0", "0"])
    press(catalog, "Favorite mid:3b")
    catalog.get_by_label("Sort models").select_option("Largest first")
    expect(names).to_have_text(["mid:3b", "big:8b", "eyes:2b", "tiny:1b", *sunk[::-1]])
    press(catalog, "Vision")
    expect(names).to_have_text(["eyes:2b"])
    catalog.get_by_label("Search models").fill("big")
    expect(catalog).to_contain_text("No model matches")
    press(catalog, "Done")
    expect(chain(page)).to_have_text(["tiny:1b", "eyes:2b", "mid:3b", "mid:3b #2"])
    expect(page.get_by_role("button", name="Add a model")).to_be_focused()

    open_tab(page, "vision")
    press(page, "Add a model")
    press(catalog, "★ Favorites")
    expect(catalog.locator(".unsuited")).to_contain_text(["mid:3bIt cannot see images."])


def test_a_lineup_loads_in_any_tab_and_its_settings_in_its_own(page):
    open_tab(page, "groupchat")
    press(page, "Remove tiny:1b")
    page.get_by_label("Temperature of mid:3b").fill("0.7")
    page.get_by_label("Name of mid:3b").fill("Zed")
    page.get_by_label("Rounds").fill("7")
    page.get_by_label("Lineup name").fill("<i>Pair")
    press(page, "Save lineup")
    press(page, "Remove mid:3b")
    page.get_by_label("Rounds").fill("1")
    page.reload()

    open_tab(page, "roundtable")
    press(page, "Load <i>Pair")
    expect(chain(page)).to_have_text(["eyes:2b", "mid:3b"])
    expect(page.get_by_label("Temperature of mid:3b")).to_have_value("0.7")
    expect(page.get_by_label("Rounds")).to_have_value("2")
    open_tab(page, "vision")
    press(page, "Load <i>Pair")
    expect(page.locator(".chain .notice")).to_have_text(["It cannot see images."])
    open_tab(page, "groupchat")
    press(page, "Load <i>Pair")
    expect(page.get_by_label("Name of mid:3b")).to_have_value("Zed")
    expect(page.get_by_label("Rounds")).to_have_value("7")
    press(page, "Delete <i>Pair")
    expect(page.locator(".lineups li")).to_have_count(0)


def test_a_chain_too_large_for_memory_is_warned_of(page, monkeypatch):
    monkeypatch.setattr(models, "total_memory", lambda: 8_000_000_000)
    open_tab(page)
    warning = page.get_by_text("won't fit in memory together")
    expect(warning).to_contain_text("9.5 GB of this machine's 8.0 GB")
    press(page, "Remove big:8b")
    press(page, "Duplicate mid:3b")
    copy = page.locator(".chair").last
    copy.get_by_text("Settings", exact=True).click()
    copy.get_by_label("Top k").fill("5")
    expect(chain(page).last).to_have_text("mid:3b (top_k=5)")
    expect(warning).to_be_hidden()


def test_a_model_on_another_machine_is_labelled(page, web):
    installed = web.get("/api/models").json
    installed["servers"]["lab"] = {"local": False}
    installed["models"][0]["server"] = "lab"
    page.route("**/api/models", lambda route: route.fulfill(json=installed))
    open_tab(page)
    labelled = page.get_by_role("listitem").filter(has_text="not on this machine")
    press(page, "Add a model")
    expect(labelled).to_contain_text(["tiny:1b", "tiny:1b"])


def test_the_final_agent_left_to_itself_is_one_that_can_combine(page, fake):
    fake.models.append(FakeModel("deepseek-ocr:3b", 6_000_000_000, ("completion", "vision")))
    open_tab(page, "vision")
    expect(chain(page)).to_have_text(["eyes:2b", "deepseek-ocr:3b"])
    expect(page.locator(".apart > .line option:checked")).to_have_text("Auto: eyes:2b")
