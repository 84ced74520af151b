"""The lists of previous runs and results."""

import json
import re

from tests.browser.steps import ended, expect, open_tab, press, start
from tests.support.programs import runs_folder


def save_runs(web, numbers):
    order = {"prompt": "Hi", "chain": [{"model": "tiny:1b"}]}
    run = web.finished(f"/api/runs/{web.post('/api/runs', order).json['id']}")
    (runs_folder() / f"{run['id']}.json").unlink()
    for n in numbers:
        own = {"prompt": f"Plums {n}", "created": f"2026-03-04T23:{n:02}:00Z"}
        (runs_folder() / f"copy-{n}.json").write_text(json.dumps(run | own))


def test_show_more_repeats_nothing_after_a_run_was_added(page, web):
    save_runs(web, range(25))
    open_tab(page)
    titles = page.locator(".entries .title")
    expect(titles).to_have_count(20)
    save_runs(web, [25])
    press(page, "Show more (5)")
    expect(titles).to_have_text([f"Plums {n}" for n in reversed(range(26))])


def test_a_run_far_down_the_list_comes_into_view_under_the_same_time(page, web):
    page.context.new_cdp_session(page).send(
        "Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"}
    )
    page.set_viewport_size({"width": 1280, "height": 600})
    save_runs(web, range(20))
    open_tab(page)
    link = page.locator(".entries a").nth(15)
    expect(link).to_contain_text("Mar 4, 23:04 UTC")
    save_runs(web, [20])  # so that the list is drawn again
    link.click()
    expect(page.locator(".entries .title").first).to_have_text("Plums 20")
    heading = page.locator(".tree .head > header")
    expect(heading).to_contain_text("2026-03-04 23:04 UTC")
    expect(heading).to_be_in_viewport()


def test_the_list_notices_the_end_of_a_run_that_is_not_open(page, hold):
    open_tab(page)
    start(page)
    expect(page.locator(".entries .badge")).to_have_text("running")
    with page.expect_response(re.compile(r"/api/runs\?")):
        page.locator(".top [data-tab=persona]").click()
    hold.set()
    expect(page.locator(".entries .badge")).to_have_count(0)


def test_results_are_told_apart_by_models_and_pick(page, web, fake):
    fake.reply = lambda body: "It is 4." if body["model"] == "mid:3b" else "It is 5."
    (runs_folder() / "suites").mkdir(parents=True)
    cases = [{"prompt": f"{n} + {4 - n}?", "expect": {"number": 4}} for n in range(4)]
    (runs_folder() / "suites" / "t2.json").write_text(json.dumps({"cases": cases}))
    for models in (["tiny:1b", "mid:3b"], ["big:8b"]):
        order = {"suite": "own/t2.json", "chain": [{"model": name} for name in models]}
        web.finished(f"/api/harness/{web.post('/api/harness', order).json['id']}")
    page.goto("/#/harness")
    links = page.locator(".entries a")
    expect(links).to_contain_text(["t2big:8b", "t2Use mid:3btiny:1b, mid:3b"])
    page.get_by_label("Search previous results").fill("tiny")
    expect(links).to_have_count(1)
    links.click()
    ended(page)
