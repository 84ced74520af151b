"""A model's page in its sandboxed frame: it still works, and reaches nothing."""

import select
import socket
from contextlib import contextmanager

import pytest

from local_llm_bench.suites import load_suite
from tests.support.artifacts import playing, with_page

(TODO,) = [case.reference for case in load_suite("apps").cases if case.id == "todo"]
TODO = TODO.removeprefix("```html\n").removesuffix("```")


@contextmanager
def framed(browser, html):
    with playing(with_page(html)) as web, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{web.port}/")
        yield page.frames[1]


@pytest.mark.parametrize("button", ["<button>Add</button>", ""])
def test_storage_forms_and_dialogs_have_stand_ins(browser, button):
    html = TODO.replace("<button>Add</button>", button).replace(
        "items.splice(place, 1);", "if (confirm('Sure?')) items.splice(place, 1); alert('Gone');"
    )
    with framed(browser, html) as frame:
        for item in ("one", "two"):
            frame.fill("#entry", item)
            frame.press("#entry", "Enter")
        frame.click("li button")
        assert frame.locator("li span").all_text_contents() == ["two"]
        assert frame.evaluate("JSON.parse(localStorage.items)") == [{"text": "two", "done": False}]
        assert frame.get_by_text("Gone").is_visible()


def test_it_reaches_neither_the_page_around_it_nor_the_network(browser):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with framed(browser, f'<img src="{url}">') as frame:
            tries = f"[fetch('{url}'), fetch('/'), (async () => parent.document.title)()]"
            outcomes = frame.evaluate(
                f"Promise.allSettled({tries}).then(a => a.map(b => b.status))"
            )
        assert outcomes == ["rejected"] * 3
        assert select.select([listener], [], [], 0)[0] == []
