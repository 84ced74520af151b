"""One browser for the session; a fresh server, runs folder and browser profile for each test."""

import shutil
import threading

import pytest

from local_llm_bench.web import examples
from tests.support.fake_ollama import Reply
from tests.support.needs import missing
from tests.support.programs import serving

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
PATIENCE = 20_000  # milliseconds; only a failing test waits this long
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`))"""


@pytest.fixture(scope="session")
def browser():
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        missing("Needs Playwright. `scripts/test` installs it.")
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        missing(f"Needs a browser on PATH, one of: {', '.join(BROWSERS)}.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(autouse=True)
def example_folder(tmp_path, monkeypatch):
    """Empty until a test fills it, so that none depends on which examples are shipped."""
    monkeypatch.setattr(examples, "FOLDER", tmp_path / "examples")
    return examples.FOLDER


@pytest.fixture
def web(fake):
    """A client of the server that the page talks to. Override it to serve something else."""
    with serving(fake.url) as client:
        yield client


@pytest.fixture
def refusals():
    """A test lists here what it provokes, such as "400". Any other console error fails it."""
    return []


@pytest.fixture
def page(browser, web, refusals):
    """A blank tab. `page.goto("/")` opens the page."""
    origin = f"http://127.0.0.1:{web.port}"
    context = browser.new_context(base_url=origin, viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE)
    context.add_init_script(REPORT_VIOLATIONS)
    errors, requested = [], []
    context.on("console", lambda line: line.type == "error" and errors.append(line.text))
    context.on("weberror", lambda error: errors.append(str(error.error)))
    context.on("request", lambda request: requested.append(request.url))
    yield context.new_page()
    context.close()
    assert [error for error in errors if not any(text in error for text in refusals)] == []
    assert [url for url in requested if not url.startswith((origin, "blob:", "data:"))] == []


@pytest.fixture
def hold(fake):
    """Every reply pauses after its first word until this is set."""
    event = threading.Event()
    fake.reply = lambda body: Reply("first second", hold=event)
    yield event
    event.set()
