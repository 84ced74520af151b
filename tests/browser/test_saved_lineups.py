"""What the first release's page kept in a browser still asks for the run that it asked for then."""

import json

import pytest

from tests.browser.steps import ended, expect, open_tab, press, record
from tests.support.released import FOLDER, SAVED, keeps, models_of, stored

STORAGE = stored(SAVED / "browser/local-storage.json")
REQUESTS = stored(SAVED / "browser/requests.json")  # what that page sent, by lineup


@pytest.fixture(autouse=True)
def models(fake):
    fake.models += models_of(stored(next(FOLDER.glob("*.journal"))))


def restore(page, keys):
    items = {key: STORAGE[key] for key in keys}
    page.add_init_script(f"Object.assign(localStorage, {json.dumps(items)})")


def assert_runs_as_before(page, before):
    with page.expect_request(lambda r: r.method == "POST") as sent, page.expect_navigation():
        press(page, "Run")
    assert keeps(sent.value.post_data_json, before), sent.value.post_data
    ended(page)
    seats = [*before["chain"], *filter(None, [before["moderator"]])]
    assert [seat["model"] for seat in record(page)["chain"]] == [seat["model"] for seat in seats]


@pytest.mark.parametrize("name", REQUESTS)
def test_a_lineup_loads_and_runs(page, name):
    before = REQUESTS[name]
    restore(page, ["local-llm-bench/lineups"])
    open_tab(page, before["mode"])
    press(page, f"Load {name}")
    page.locator(".prompt-box").fill(before["prompt"])
    assert_runs_as_before(page, before)


@pytest.mark.parametrize("name", REQUESTS)
def test_a_draft_is_there_and_runs(page, name):
    restore(page, STORAGE)
    open_tab(page, REQUESTS[name]["mode"])
    assert_runs_as_before(page, REQUESTS[name])


def test_a_favorite_is_still_one(page):
    restore(page, STORAGE)
    open_tab(page)
    press(page, "Add a model")
    press(page.get_by_role("dialog"), "★ Favorites")
    expect(page.get_by_role("dialog").locator("strong")).to_have_text(["smollm2:360m"])
