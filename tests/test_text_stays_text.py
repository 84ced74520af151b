"""Awkward text in every place that a user, a model or its server controls, and every way out."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path
from urllib.parse import quote

import pytest

import bench
import harness
import report
from local_llm_bench.base.nodes import ATTRIBUTE_PREFIXES, ATTRIBUTES, TAGS
from local_llm_bench.base.paths import command
from modes import MODES
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply
from tests.support.markup import Markup
from tests.support.programs import program, runs_folder, serving
from tests.support.samples import PHOTO

SCRIPT = "<script>alert(1)</script>"
MARKUP = f"""{SCRIPT}<img src=x onerror=y> ![a](http://h.io/a) [b](c.io) www.h.io | ` "q" 'r' \\"""
ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b1m\r\u202e"
SHELL = "$(echo a) `echo b` ; ../../up"
LINES = "\n```\n# Heading\n|-|-|\n=1+1\n"
TYPABLE = f"-{MARKUP}  {ESCAPES} {SHELL} {LINES}."  # a command line can hold no more than this
AWKWARD = f"={TYPABLE}\0\ud800."
FILE_NAME = f"-{TYPABLE.replace('/', '')}"[:200]
FIRST, SECOND, BROKEN = (f"{start}{TYPABLE}:1b" for start in ("-", "=", "+"))
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
OUR_OWN = re.compile(r"\x1b\[\d{1,2}m|\r\x1b\[K")  # colours, and the progress line's rewriting


def model(name):
    facts = dict.fromkeys(("system", "family", "quantization", "parameter_size"), AWKWARD)
    able = ("completion", "vision", "tools")
    return FakeModel(name, capabilities=able, digest=name + AWKWARD, context_length=99_999, **facts)


def reply(body):
    if body["model"] == BROKEN:
        return Reply(status=500, error=AWKWARD)
    write = {"name": AWKWARD, "arguments": {"path": AWKWARD, "content": AWKWARD}}
    text = f"{AWKWARD}\n```\n1. {AWKWARD}\n2. b\n```\ntotal: {AWKWARD} {len(body['model'])}"
    return Reply(body["model"][0] + text, AWKWARD, [write] if body.get("tools") else None)


@pytest.fixture
def fake():
    with FakeOllama(map(model, (FIRST, SECOND, BROKEN)), version=AWKWARD) as server:
        server.reply = reply
        yield server


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a program as if on a terminal, and checks all that it prints."""

    def run(main, *arguments):
        for stream in (sys.stdout, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: True)
        ran = program(main, capsys)(*arguments)
        assert not CONTROLS.search(OUR_OWN.sub("", ran.out + ran.err).replace("\r\n", "\n"))
        assert not re.search(r"\r\x1b\[K[^\r]*\n[^\r]*\r\x1b\[K", ran.err)  # progress is one line
        return ran

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "2000")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return run


@pytest.fixture
def photo(tmp_path):
    return Path(shutil.copy(PHOTO, tmp_path / f"{FILE_NAME}.png"))


@pytest.fixture
def suite(tmp_path):
    cases = [
        {
            "id": f"{MARKUP} {SHELL}" if n else "=1+1",  # control characters are refused
            "prompt": AWKWARD,
            "tags": [f"{n % 2}{AWKWARD}", f"a{MARKUP}:{n}", f"b{ESCAPES}:{AWKWARD}"],
            "expect": {"contains": AWKWARD},
            "rubric": {AWKWARD: AWKWARD},
        }
        for n in range(2)
    ]
    path = tmp_path / f"{FILE_NAME}.json"
    text = json.dumps({"name": AWKWARD, "about": AWKWARD, "cases": cases})
    path.write_text(text.replace("\\ud800", ""))  # a suite with half a pair is refused
    return path


@pytest.fixture(scope="module")
def gfm():
    pytest.importorskip("linkify_it")
    parser = pytest.importorskip("markdown_it").MarkdownIt("gfm-like")
    parser.linkify.set({"fuzzy_link": False})  # GFM doesn't link a bare example.com
    return parser


def check_html(html):
    head, _, body = html.partition("<main>")
    assert Markup(head).tags == {"html", "head", "meta", "title", "style", "body"}
    found = Markup(body)
    assert found.tags <= TAGS - {"a", "form", "button", "input"} and SCRIPT in unescape(body)
    names = {name for name, _ in found.attributes if not name.startswith(ATTRIBUTE_PREFIXES)}
    assert names <= set(map(str.lower, ATTRIBUTES))
    assert all(value.startswith("data:") for name, value in found.attributes if name == "src")
    assert not CONTROLS.search(html.replace("\x9b", ""))  # which HTML has no way to escape


def check_markdown(gfm, text):
    blocks = gfm.parse(text)
    tokens = [token for block in blocks for token in block.children or [block]]
    assert not {"html_block", "html_inline", "link_open", "image"} & {t.type for t in tokens}
    assert sum(block.type == "heading_open" and block.tag == "h1" for block in blocks) == 1
    assert any(SCRIPT in token.content for token in tokens) and not CONTROLS.search(text)
    assert re.search(r"\*\*(Run|Result)\*\*", blocks[-4].content)  # no fence swallowed the end
    for table in (block for block in blocks if block.type == "table_open"):
        rows = text.split("\n")[slice(*table.map)]
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in rows}) == 1


def check_reports(run, gfm, record):
    """Through report.py, from a copy with an awkward name."""
    copy = shutil.copy(record, record.with_name(f"{FILE_NAME}.json"))
    written = [Path(line) for line in run(report.main, copy).out.splitlines()]
    assert sorted(written) == sorted((runs_folder() / "reports").iterdir())
    html, markdown = (path.read_bytes().decode() for path in written)
    check_html(html)
    check_markdown(gfm, markdown)
    return html, markdown


def check_csv(data):
    text = data.decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text, newline="")))
    assert len(rows) > 1 and len(set(map(len, rows))) == 1 and SCRIPT in text
    for cell in (cell for row in rows for cell in row):
        assert not CONTROLS.search(cell) and not re.match(r"\s*[-=+@]", cell)


def through_a_shell(line):
    """The arguments that the harness would get."""
    printer = f"printf '%s\\0' {line.removeprefix(command('harness'))}"
    printed = subprocess.run(["bash", "-c", printer], capture_output=True, check=True).stdout
    return printed.decode().split("\0")[:-1]


def saved(folder=""):
    return max((runs_folder() / folder).glob("2*.json"))


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
def test_a_run_in_the_terminal(mode, fake, run, gfm, photo):
    chain = [FIRST, SECOND, BROKEN][: mode.role_at("rest").most]
    flags = ["--host", fake.url, "--mode", mode.name, f"--chain={','.join(chain)}"]
    flags += ["--rule", AWKWARD, *(["--image", photo] if mode.photos else [])]
    for setting in mode.settings:
        typed = {"text": MARKUP[-30:], "lines": f"{setting.name}{AWKWARD} => {AWKWARD}"}
        value = 1 if setting.kind == "number" else typed.get(setting.kind)
        if value and not mode.takes_files and setting.name != "never":
            flags += [f"--{setting.name.replace('_', '-')}", value]
    ran = run(bench.main, *flags, AWKWARD)
    assert ran.status == any(chat["model"] == BROKEN for chat in fake.chats) and SCRIPT in ran.out
    assert {path.name for path in runs_folder().iterdir()} <= {saved().name, "images"}
    assert all(re.fullmatch(r"\w+\.png", path.name) for path in runs_folder().glob("images/*"))
    check_reports(run, gfm, saved())


def test_a_run_from_the_page(fake, gfm):
    seats = [{"model": m, "name": AWKWARD, "persona": AWKWARD, "voice": AWKWARD} for m in (FIRST,)]
    order = {"mode": "groupchat", "prompt": AWKWARD, "chain": seats * 2, "settings": {"rounds": 1}}
    with serving(fake.url) as web:
        run_id = web.post("/api/runs", order).json["id"]
        assert web.finished(f"/api/runs/{run_id}")["prompt"] == AWKWARD
        name = re.sub(r"[\x00-\x1f:\\]", "", FILE_NAME)
        saved().rename(saved().with_name(f"{name}.json"))
        html, markdown = (web.get(f"/api/runs/{quote(name)}/report.{e}") for e in ("html", "md"))
    check_html(html.body.decode())
    check_markdown(gfm, markdown.body.decode())
    disposition = markdown.headers["Content-Disposition"]
    assert re.fullmatch(r'attachment; filename="[\w.-]+\.md"', disposition, re.ASCII)


def test_a_result_and_all_that_is_made_from_it(fake, run, gfm, suite, tmp_path):
    flags = ["--host", fake.url, f"--chain={FIRST},{SECOND}", "--mode", "orchestrator"]
    flags += ["--author", AWKWARD, "--reviewer", AWKWARD, f"--judge={BROKEN}", f"--rule={TYPABLE}"]
    ran = run(harness.main, suite, *flags)
    assert ran.status == 1 and SCRIPT in ran.out and "\r\x1b[K" in ran.err
    result = saved("harness")
    for number, action in enumerate(
        [
            ["--show", result, "--only", "=1+1"],
            ["--compare", result, result],
            ["--rescore", result],
            ["--leaderboard"],
        ]
    ):
        assert SCRIPT in run(harness.main, *action, "--csv", tmp_path / f"{number}.csv").out
        check_csv((tmp_path / f"{number}.csv").read_bytes())
    check_reports(run, gfm, result)

    with serving(fake.url) as web:
        pair = web.get("/api/arena/pair").json["pair"]
        web.post("/api/arena/votes", {"pair": pair, "choice": "left"})
        for route in ("/api/arena?format=csv", "/api/leaderboard?format=csv"):
            check_csv(web.get(route).body)
    assert SCRIPT in run(harness.main, "--arena").out
    assert SCRIPT in run(harness.main, "--arena", "--host", fake.url, f"--judge={BROKEN}").err


def test_speeds(fake, run, gfm, tmp_path):
    flags = ["--host", fake.url, f"--chain={FIRST},{BROKEN}", "--warmups", 0, "--samples", 1]
    assert SCRIPT in run(harness.main, "speed", *flags, "--csv", tmp_path / "out.csv").out
    check_csv((tmp_path / "out.csv").read_bytes())
    check_reports(run, gfm, saved("harness"))


@pytest.mark.parametrize(
    ("main", "flags"),
    [
        (bench.main, ["--chain", AWKWARD, "Hi"]),
        (bench.main, ["--mode", AWKWARD, "Hi"]),
        (bench.main, ["--image", f"a{TYPABLE}"]),
        (bench.main, ["Hi", AWKWARD]),
        (harness.main, [f"a{TYPABLE}"]),
        (harness.main, ["--only", AWKWARD]),
        (harness.main, [f"--show={TYPABLE}"]),
        (report.main, [f"a{TYPABLE}"]),
    ],
)
def test_an_error_is_one_line(main, flags, fake, run, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", fake.url)
    ran = run(main, *flags)
    assert ran.status == 2 and re.fullmatch(r"Error: .*\n", ran.err)


def test_the_recorded_command_asks_the_same_again(fake, run, suite):
    flags = ["--host", fake.url, f"--chain={FIRST}", f"--rule={TYPABLE}", "--json"]
    first = run(harness.main, suite, *flags).json
    again = run(harness.main, *through_a_shell(first["command"]), "--json").json
    assert again["rule"] == TYPABLE
    assert all(again[key] == first[key] for key in ("chain", "suite", "command"))


@pytest.mark.parametrize(
    "rule",
    [
        pytest.param(f"-{MARKUP}  {SHELL}{LINES}.", id="printable"),
        pytest.param(f"-{ESCAPES}b", id="control characters"),
    ],
)
def test_a_command_can_be_copied_from_a_report_or_the_terminal(rule, fake, run, gfm, tmp_path):
    fake.models = [FakeModel("tiny:1b")]
    fake.reply = lambda body: Reply(status=500)
    runs = tmp_path / f"it's $(echo a) {rule[-4:]}"
    flags = ["--host", fake.url, "--limit", 1, "--runs", runs, f"--rule={rule}"]
    suggested = run(harness.main, *flags).err.rpartition("missing: ")[2].rstrip("\n")
    (result,) = runs.glob("harness/*.json")
    assert str(result) in through_a_shell(suggested)

    written = report.file_report(result)
    in_markdown = [t.content for t in gfm.parse(written.markdown()) if t.type == "fence"][-1]
    in_html = unescape(re.findall("<pre[^>]*>([^<]*)</pre>", written.html(None))[-1])
    for shown in (in_markdown.rstrip("\n"), in_html):
        assert f"--rule={rule}" in through_a_shell(shown)
