"""The Harness tab on a server that was started with --check."""

import pytest

from local_llm_bench.harness.named_check import NamedCheck
from tests.browser.harness_steps import begin, result, upload
from tests.browser.steps import ended, expect, press
from tests.support.programs import serving


@pytest.fixture
def web(fake, tmp_path):
    (tmp_path / "mine.py").write_text("def check(answer, row):\n    return True\n")
    with serving(fake.url, check=NamedCheck(str(tmp_path / "mine.py"))) as client:
        yield client


@pytest.mark.parametrize("ticked", [True, False])
def test_the_user_chooses_whether_it_grades_a_run(page, web, ticked):
    suite = web.post("/api/suites?name=sums.csv", b"prompt,expected\nWhat is 1+1?,2\n").json["id"]
    page.goto("/#/harness")
    box = page.get_by_role("checkbox", name="Grade with mine.py")
    expect(box).not_to_be_checked()  # on a shipped suite
    page.get_by_role("combobox", name="Suite", exact=True).select_option(suite)
    expect(box).to_be_checked()
    box.set_checked(ticked)
    with page.expect_navigation():
        press(page, "Run")
    result = web.finished(f"/api/harness/{page.url.rpartition('/')[2]}")
    assert {score["outcome"] for score in result["scores"]} == {"pass" if ticked else "fail"}
    expect(page.get_by_text("Graded by the user's own check")).to_have_count(int(ticked))


def test_a_sheet_needs_no_expected_column_while_the_box_is_ticked(page):
    page.goto("/#/harness")
    upload(page, b"prompt,keyword\nA headline about a bridge.,bridge\n", "headlines.csv")
    expect(page.locator(".prompts dd")).to_have_text(
        ["A headline about a bridge.", "What mine.py passes."]
    )
    box = page.get_by_role("checkbox", name="Grade with mine.py")
    box.uncheck()
    expect(page.get_by_role("alert")).to_contain_text("there is no expected column")
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_disabled()
    box.check()
    begin(page)
    ended(page)
    assert {score["outcome"] for score in result(page)["scores"]} == {"pass"}
