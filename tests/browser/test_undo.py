"""Deleting and replacing, and taking it back."""

from tests.browser.steps import chain, ended, expect, open_tab, press, run
from tests.support.fake_ollama import FakeModel


def save_lineup(page, name):
    page.get_by_label("Lineup name").fill(name)
    press(page, "Save lineup")


def test_a_double_click_removes_one_thing_and_a_lineup_comes_back(page):
    open_tab(page)
    for name in "ABC":
        save_lineup(page, name)
    page.get_by_label("Remove tiny:1b").dblclick()
    expect(chain(page)).to_have_count(3)
    page.get_by_label("Delete A").dblclick()
    expect(page.locator(".lineups .name")).to_have_text(["B", "C"])
    press(page, "Undo")
    expect(page.locator(".lineups .name")).to_have_text(["A", "B", "C"])

    save_lineup(page, "B")
    expect(page.locator("#toasts")).to_contain_text("Replaced the lineup B")
    expect(page.locator(".lineups small")).to_have_text(["4 seats", "3 seats", "4 seats"])
    press(page, "Undo")
    expect(page.locator(".lineups small")).to_have_text(["4 seats"] * 3)


def test_an_unsent_prompt_and_a_deleted_run_come_back(page):
    open_tab(page)
    run(page, "Apples")
    prompt = page.locator(".prompt-box")
    prompt.fill("Half a thought")
    press(page, "Edit and run again")
    expect(prompt).to_have_value("Apples")
    press(page, "Undo")
    expect(prompt).to_have_value("Half a thought")
    expect(page.locator("#toasts")).to_be_empty()

    press(page, "Delete")
    expect(page.locator("#toasts")).to_contain_text("Deleted the run “Apples”")
    expect(page.locator(".entries li")).to_have_count(0)
    press(page, "Undo")
    ended(page)
    expect(page.locator(".entries .title")).to_have_text(["Apples"])


def test_a_suite_and_its_result_are_deleted_apart_and_come_back(page, web):
    suite = web.post("/api/suites?name=sums.csv", b"prompt,expected\n1+1?,2\n2+2?,4\n").json["id"]
    result = web.post("/api/harness", {"suite": suite, "chain": [{"model": "tiny:1b"}]}).json["id"]
    page.goto(f"/#/harness/{result}")
    ended(page)
    menu = page.get_by_label("Suite", exact=True)
    menu.select_option(suite)
    press(page, "Delete this suite")
    expect(menu).to_have_value("basics")
    expect(menu).not_to_contain_text("sums.csv")
    press(page, "Delete")
    expect(page.locator(".entries li")).to_have_count(0)

    undo = page.get_by_role("button", name="Undo")
    undo.first.click()
    expect(menu).to_have_value(suite)
    undo.click()
    ended(page)
    assert web.post("/api/suites/basics/delete").status == 400


def test_refresh_clears_an_error_and_the_catalog_sees_a_new_model(page, fake, refusals):
    open_tab(page, "roundtable")
    open_tab(page)
    refusals.append("400")
    press(page, "Remove big:8b")
    gone = fake.models.pop(0)
    page.locator(".prompt-box").fill("Hi")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text("No model named")
    fake.models.append(gone)
    press(page, "Refresh")
    expect(page.get_by_role("alert")).to_have_count(0)

    fake.models.append(FakeModel("new:1b"))
    press(page, "Add a model")
    expect(page.get_by_role("dialog")).to_contain_text("new:1b")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
