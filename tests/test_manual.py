"""The manual's commands run, against the fake server, and its links lead somewhere.

A suite is cut to two cases unless the long profile is in use.
"""

import gzip
import io
import json
import re
import shlex
import shutil

import pytest

import bench
import harness
import report
from scripts.make_flags_page import PAGE, flags_page
from tests.support.data import ROOT, SAVED
from tests.support.fake_ollama import FakeModel
from tests.support.fuzzing import effort

EXAMPLES = ROOT / "local_llm_bench/examples/harness"
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
PROGRAMS = {"bench.py": bench.main, "harness.py": harness.main, "report.py": report.main}
BLOCKS = [b for text in PAGES.values() for b in re.findall(r"```sh\n(.*?)```", text, re.DOTALL)]
COMMANDS = sorted(
    {
        shlex.join(shlex.split(command, comments=True))
        for block in BLOCKS
        for command in re.findall(
            r"python3 ((?:bench|harness|report)\.py.*?)(?: > \S+)?$",
            block.replace("\\\n", ""),
            re.MULTILINE,
        )
    }
)
PROBLEM = {
    "task_id": "HumanEval/0",
    "prompt": 'def one():\n    """Return 1."""\n',
    "entry_point": "one",
    "canonical_solution": "    return 1\n",
    "test": "def check(candidate):\n    assert candidate() == 1\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A folder with the files that the commands name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Some notes")))
    (tmp_path / "my-questions.csv").write_text("prompt,expected\nWhat is 17 times 23?,391\n")
    (tmp_path / "HumanEval.jsonl.gz").write_bytes(gzip.compress(json.dumps(PROBLEM).encode()))
    shutil.copy(ROOT / "suites/receipts/plain.png", "a.jpg")
    shutil.copytree(ROOT / "samples", "samples")
    shutil.copytree(EXAMPLES, EXAMPLES.relative_to(ROOT))
    (tmp_path / "runs/harness").mkdir(parents=True)
    shutil.copy(SAVED / "1/harness/general.json", "runs/harness/ID.json")


@pytest.mark.timeout(600)
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_runs(command, fake, folder, monkeypatch, capsys):
    script, *flags = shlex.split(re.sub(r"https?://\S+", fake.url, command))
    names = {"smollm2:135m", "smollm2:360m", *re.findall(r"\w+:[\d.]+[mb][\w-]*", command)}
    able = {"capabilities": ("completion", "vision", "thinking"), "context_length": 65_536}
    fake.models = [FakeModel(name, **able) for name in [*sorted(names), "org/chat:latest"]]
    fake.reply = lambda body: "A word or two. " * (40 if "speed" in flags else 1)
    monkeypatch.setenv("OLLAMA_HOST", fake.url)
    takes_no_limit = {"speed", "--leaderboard", "--list", "--show", "--only"}
    if script == "harness.py" and not takes_no_limit & set(flags):
        flags += effort(["--limit", "2"], [])
    assert PROGRAMS[script](flags) == 0, capsys.readouterr()


@pytest.mark.parametrize("path", sorted(EXAMPLES.iterdir()), ids=lambda path: path.stem)
def test_the_findings_are_what_todays_checks_make_of_the_saved_answers(path, capsys):
    harness.main(["--rescore", str(path), "--no-save", "--json"])
    for row in json.loads(capsys.readouterr().out)["summary"]:
        low, high = (round(100 * end) for end in row["interval"])
        cells = (
            f"{row['rate']:.0%} | {low}–{high}% | {row['passed']:g}/{row['scored']} | {row['cut']}"
        )
        assert f"| {row['setup']} | {cells} |" in PAGES[ROOT / "docs/findings.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / name).resolve() if name else page
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}
        assert target.exists() and anchor in {"", *anchors}, f"{name}#{anchor}"


def test_the_flags_page_is_current():
    assert PAGES[PAGE] == flags_page(), "Run: python3 -m scripts.make_flags_page"
