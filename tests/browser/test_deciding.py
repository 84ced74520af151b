"""Prompts raced on the page, down to a request to copy."""

from tests.browser.harness_steps import begin, menu, result, upload
from tests.browser.steps import ended, expect, press
from tests.support.programs import asked

SHEET = "question,answer\n" + "".join(f"What is {n} plus 0?,{n}\n" for n in range(100, 140))


def test_a_race_of_prompts_ends_in_a_pick_and_can_be_carried_on(page, fake):
    def reply(body):
        is_told = body["messages"][0]["content"] == "Add carefully."
        return asked(body).split()[2] if is_told and body["model"] == "big:8b" else "0"

    fake.reply = reply
    fake.models = [model for model in fake.models if model.name in ("tiny:1b", "big:8b")]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/#/harness")
    expect(menu(page, "Suite")).to_have_value("basics")
    upload(page, SHEET.encode())
    expect(menu(page, "Suite")).to_have_value("own/sums.csv")
    page.get_by_text("Compare prompts").click()
    for _ in range(2):
        press(page, "Add a prompt")
    page.get_by_label("Remove prompt 2").dblclick()
    expect(page.locator(".variant")).to_have_count(2)
    page.get_by_label("Name of prompt 2").fill("careful")
    page.get_by_label("Text of prompt 2").fill("Add carefully.")
    page.get_by_label("Race", exact=True).check()
    begin(page)
    ended(page)

    expect(page.locator(".verdict")).to_contain_text("Use big:8b [careful]: 100%")
    expect(page.locator("table.scores").get_by_text("out after 24")).to_have_count(3)
    expect(page.locator("table.variants tr", has_text="big:8b")).to_contain_text("the pick")
    page.get_by_text("Use this").click()
    modelfile = page.locator(".copyable", has_text="Modelfile")
    modelfile.get_by_role("button").click()
    expect(modelfile.get_by_role("button")).to_have_text("Copied")
    assert 'SYSTEM """Add carefully."""' in page.evaluate("navigator.clipboard.readText()")

    press(page, "Ask the rest")
    expect(page.locator("table.scores").get_by_text("0/40", exact=True)).to_have_count(3)
    ended(page)
    assert result(page)["race"] is None
