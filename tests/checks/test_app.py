"""Right pages of different builds pass, and each broken one fails for its own reason."""

import base64
import contextlib
import os
import select
import socket
import sys
import tempfile
from pathlib import Path

import pytest

import harness
from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.app import chrome, probes, tab
from local_llm_bench.checks.check import Consent
from local_llm_bench.checks.registry import grade, validate
from local_llm_bench.suites import load_suite
from tests.support.needs import need_a_browser
from tests.support.programs import asked, program, until

PAGES = Path(__file__).with_name("apps")
REFERENCES = {case.id: case.reference for case in load_suite("apps").cases}
PAGE = "<!DOCTYPE html>\n<html><body><p>Hi</p></body></html>"
pytestmark = pytest.mark.timeout(400)


@pytest.fixture(scope="module")
def installed():
    return need_a_browser()


@pytest.fixture(scope="module")
def running(installed):
    with chrome.launched() as browser:
        yield browser


@pytest.fixture
def shared_browser(running, monkeypatch):
    """Saves a start for each page, which still gets a context of its own."""
    monkeypatch.setattr(probes, "launched", lambda: contextlib.nullcontext(running))


def tried(kind, answer):
    return grade({"app": kind}, answer, "", Consent(allow_code=True))


def changed(kind, old, new):
    assert REFERENCES[kind].count(old) == 1
    return REFERENCES[kind].replace(old, new)


@pytest.mark.parametrize(
    "answer",
    [
        PAGE,
        f"Here it is, with a `<canvas>`:\n\n{PAGE}\n\nSave it as index.html.",
        f"```html\n{PAGE}\n```\nTo embed it:\n```html\n<div></div>\n```",
        f"```\n{PAGE}",
        f"~~~HTML\n{PAGE}\n~~~",
        f"```javascript\n{PAGE}\n```",
        f"<think><html>no</html></think>```html {PAGE}```",
    ],
)
def test_the_page_is_found_and_kept_but_not_run_without_consent(answer, monkeypatch):
    monkeypatch.delattr(probes, "try_out")
    graded = grade({"app": "snake"}, answer, "")
    assert graded.outcome == "unscored" and "--allow-code" in graded.reason
    assert [(a.kind, a.content) for a in graded.checks[0].artifacts] == [("html", PAGE)]


@pytest.mark.parametrize("answer", ["Use a <canvas> element.", "```python\nimport pygame\n```"])
def test_a_reply_without_a_page_is_no_artifact(answer):
    graded = grade({"app": "snake"}, answer, "")
    assert (graded.outcome, graded.extracted) == ("fail", "no artifact")


def test_a_page_too_long_to_play_is_unscored():
    graded = tried("snake", PAGE.replace("Hi", "Hi " * 400_000))
    assert graded.outcome == "unscored" and "over 1,000,000 characters" in graded.reason


def test_only_known_probes_are_accepted():
    for kind in probes.PROBES:
        validate({"app": kind})
    with pytest.raises(InputError, match="snake, tetris, todo"):
        validate({"app": ["pong"]})


@pytest.mark.parametrize(
    ("path", "reason"), [("absent", "names no program"), (sys.executable, "would not start")]
)
def test_a_browser_that_is_missing_or_will_not_start_is_unscored(path, reason, monkeypatch):
    monkeypatch.setenv("LLM_BENCH_BROWSER", path)
    graded = tried("todo", REFERENCES["todo"])
    assert graded.outcome == "unscored" and reason in graded.reason


@pytest.mark.parametrize("name", sorted(path.stem for path in PAGES.glob("*.html")))
def test_other_builds_pass(name, shared_browser):
    graded = tried(name.partition("-")[0], (PAGES / f"{name}.html").read_text(encoding="utf-8"))
    assert graded.outcome == "pass", graded.reason
    screenshot, page = graded.checks[0].artifacts
    assert base64.b64decode(screenshot.content).startswith(b"\x89PNG") and page.kind == "html"


def test_a_reference_passes_through_the_harness(shared_browser, fake, capsys):
    fake.reply = lambda body: REFERENCES["todo"] if "to-do" in asked(body) else "I can't."
    run = program(harness.main, capsys, "apps", "--host", fake.url, "--chain", "tiny:1b")
    scores = run("--allow-code", "--json").json["scores"]
    assert [(score["outcome"], score["extracted"]) for score in scores] == [
        ("fail", "no artifact"),
        ("fail", "no artifact"),
        ("pass", None),
    ]
    assert [each["kind"] for each in scores[2]["checks"][0]["artifacts"]] == ["png", "html"]


def test_a_form_that_reloads_passes_only_if_it_stored_its_items(shared_browser):
    reloading = changed("todo", "event.preventDefault();", "")
    assert tried("todo", reloading).outcome == "pass"
    forgetful = reloading.replace("localStorage.setItem", "void ")
    assert tried("todo", forgetful).reason == "an item cannot be added"


BROKEN = {
    "throws": ("snake", "reset();\ndraw();", "begin();", "on load: ReferenceError: begin"),
    "bad syntax": ("tetris", "function draw() {", "function draw( {", "on load: SyntaxError"),
    "throws on a key": ("snake", "wanted = way;", "way.a.b;", "when it is played: TypeError"),
    "blank": ("snake", "<body>", "<body hidden>", "draws nothing"),
    "blank list": ("todo", "<body>", "<body hidden>", "draws nothing"),
    "only animates": ("snake", "wanted = way;", "way;", "do not turn the snake their way"),
    "upside down": ("snake", "[1] + heading[1]", "[1] - heading[1]", "do not turn the snake"),
    "only steps": (
        "snake",
        "setInterval(() => { step(); draw(); }, 125);",
        "onkeyup = () => { step(); draw(); };",
        "does not keep moving",
    ),
    "only echoes keys": (
        "tetris",
        "KEYS[event.key]();",
        "document.querySelector('h1').lastChild.after(event.key);",
        "the arrow keys",
    ),
    "does not fall": ("tetris", "{ fall(); draw(); }", "draw()", "does not fall"),
    "does not rotate": ("tetris", "ArrowUp:", "KeyW:", "does not rotate"),
    "cannot add": ("todo", "if (entry.value.trim())", "if (false)", "cannot be added"),
    "bare checkbox": ("todo", "item.done = !item.done; show();", "", "cannot be completed"),
    "cannot delete": ("todo", "items.splice(place, 1);", "", "cannot be deleted"),
    "deletes another": ("todo", "items.splice(place, 1);", "items.pop();", "cannot be deleted"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_variants_fail_for_their_reason(name, shared_browser):
    kind, old, new, reason = BROKEN[name]
    graded = tried(kind, changed(kind, old, new))
    assert graded.outcome == "fail" and reason in graded.reason, graded.reason


def test_a_page_that_cannot_be_replayed_is_unscored(shared_browser):
    graded = tried("snake", "<h1 id=h></h1><script>h.textContent = location.search</script>")
    assert graded.outcome == "unscored" and "replays" in graded.reason


@pytest.mark.parametrize("loop", ["for (;;);", "onkeydown = () => { for (;;); }"])
def test_an_endless_loop_fails_and_leaves_nothing_behind(loop, installed, monkeypatch):
    started, start = [], chrome._start

    def watched(command, profile, *pipes):
        started.append((start(command, profile, *pipes), profile))
        return started[0][0]

    def is_gone(process):
        try:
            os.killpg(process.pid, 0)
        except ProcessLookupError:
            return True

    monkeypatch.setattr(chrome, "_start", watched)
    monkeypatch.setattr(tab, "STEP_CPU_SECONDS", 0.7)
    graded = tried("snake", f"<p>Snake</p><script>{loop}</script>")
    assert graded.outcome == "fail" and "endless loop" in graded.reason
    ((process, profile),) = started
    assert profile.startswith(tempfile.gettempdir()) and not os.path.exists(profile)
    if hasattr(os, "killpg"):
        until(lambda: is_gone(process))


def test_running_out_of_time_without_work_is_unscored(shared_browser, monkeypatch):
    monkeypatch.setattr(tab, "TOTAL_SECONDS", 0)
    assert tried("todo", REFERENCES["todo"]).outcome == "unscored"


def test_one_page_cannot_affect_the_next(running):
    marks = "[localStorage.mark, sessionStorage.mark, document.cookie, name, Array.mark].join('')"
    first = tab.Tab(
        running,
        "<script>localStorage.mark = sessionStorage.mark = name = Array.mark = 'x';"
        "document.cookie = 'mark=x'</script>",
    )
    first.load(keep_storage=True)
    assert first._evaluate(marks) == "xxmark=xxx"
    second = tab.Tab(running, PAGE)
    second.load(keep_storage=True)
    assert second._evaluate(marks) == ""


@pytest.mark.parametrize("policy", [True, False], ids=["as shipped", "without its policy"])
def test_a_page_reaches_neither_the_network_nor_files(policy, running, tmp_path, monkeypatch):
    if not policy:
        monkeypatch.delitem(tab._HEADERS, "Content-Security-Policy")
    script = tmp_path / "private.js"
    script.write_text("window.wasRead = true")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        place = f"127.0.0.1:{listener.getsockname()[1]}"
        page = tab.Tab(
            running,
            f"""<link rel=preconnect href="http://{place}"><img src="http://{place}/a">
            <script src="{script.as_uri()}"></script><iframe src="http://{place}/b"></iframe>
            <script>
            const socket = new Promise((opens, fails) => Object.assign(
                new WebSocket("ws://{place}"), {{onopen: opens, onerror: fails}}));
            const tries = Promise.allSettled(
                [socket, fetch("http://{place}/c"), fetch("{script.as_uri()}")]);
            onload = () => {{ location = "http://{place}/d" }};
            </script>""",
        )
        page.load()
        assert page._evaluate("tries.then(all => all.map(each => each.status))") == ["rejected"] * 3
        assert page.tried_to_leave() and not page._evaluate("window.wasRead")
        assert select.select([listener], [], [], 0)[0] == []
