"""Code never runs without a sandbox before the user has been told."""

import json

import pytest

import harness
from local_llm_bench.checks.python import launch
from local_llm_bench.checks.python.os_sandbox import Sandbox, no_sandbox
from local_llm_bench.checks.sandbox_warning import sandbox_warnings
from tests.support.programs import program, serving

WARNING = "There is no sandbox here (none is installed)"
ONE = {"python": {"function": "one", "tests": ["assert one() == 1"]}}


@pytest.fixture
def suite(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "best_sandbox", lambda: no_sandbox("none is installed"))
    path = tmp_path / "code.json"
    path.write_text(json.dumps({"cases": [{"prompt": "Write one().", "expect": {"all": [ONE]}}]}))
    return path


def test_the_terminal_warns_before_the_first_call(fake, suite, capsys):
    said = []
    fake.reply = lambda body: said.append(capsys.readouterr().err) or "No."
    run = program(harness.main, capsys, "--host", fake.url)
    result = run(suite, "--chain", "tiny:1b", "--json").json
    assert WARNING not in said.pop()
    run(suite, "--chain", "tiny:1b", "--allow-code")
    assert WARNING in said.pop()
    assert WARNING in run("--rescore", result["id"], "--allow-code").err


@pytest.mark.parametrize("allow_code", [True, False])
def test_the_page_warns_in_the_form_and_on_the_result(fake, suite, allow_code):
    with serving(fake.url, allow_code) as page:
        entry = page.post("/api/suites?name=code.json", suite.read_bytes()).json
        warned = {s["id"] for s in page.get("/api/suites").json["suites"] if WARNING in str(s)}
        started = page.post("/api/harness", {"suite": entry["id"], "chain": [{"model": "tiny:1b"}]})
        path = f"/api/harness/{started.json['id']}"
        assert (WARNING in str(page.events(path)[0])) == allow_code
        assert WARNING not in page.get(f"{path}/report.md").body.decode()
    assert warned == ({"coding", "own/code.json"} if allow_code else set())


def test_a_sandbox_that_works_needs_no_warning(monkeypatch):
    monkeypatch.setattr(launch, "best_sandbox", lambda: Sandbox("bubblewrap", lambda scratch: []))
    assert sandbox_warnings(["python"]) == []


@pytest.mark.parametrize("user", [0, 1000])
def test_a_browser_under_root_is_warned_of(monkeypatch, user):
    monkeypatch.setattr("os.geteuid", lambda: user, raising=False)
    assert bool(sandbox_warnings(["app"])) == (user == 0)
