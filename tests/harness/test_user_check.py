"""--check FILE.py, in the terminal and on a server."""

import hashlib
import json
import shlex

import pytest

import harness
from local_llm_bench.checks import user_check
from local_llm_bench.harness.named_check import NamedCheck
from tests.support.fake_ollama import Reply
from tests.support.programs import asked, program, runs_folder, serving, spawn

SHEET = "prompt,expected,keyword\nSay one,x,one\nSay two,x,three\n"
KEYWORD = (
    "def check(answer, row):\n    return row['keyword'] in answer, 'wants ' + row['keyword']\n"
)
ANYTHING = "def check(answer, row):\n    return True\n"
CHAIN = [{"model": "tiny:1b"}]


@pytest.fixture
def run(fake, capsys):
    fake.reply = lambda body: f"<think>three</think>{asked(body)}"
    return program(harness.main, capsys, "--host", fake.url)


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "sheet.csv").write_text(SHEET)
    return tmp_path / "sheet.csv"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.py").write_text(KEYWORD)
    return tmp_path / "mine.py"


@pytest.fixture
def graded(run, sheet, file):
    return lambda: run(sheet, "--chain", "tiny:1b", "--check", file, "--json")


def outcomes(result):
    return [score["outcome"] for score in result["scores"]]


def test_it_grades_by_the_row_and_its_hash_is_recorded(graded, run, file):
    ran = graded()
    assert (ran.status, outcomes(ran.json)) == (0, ["pass", "fail"])
    assert ran.json["scores"][1]["reason"] == "wants three"
    assert ran.json["check"]["hash"] == hashlib.sha256(file.read_bytes()).hexdigest()

    words = shlex.split(ran.json["command"])
    again = [*words[[word.endswith(".csv") for word in words].index(True) :], "--json"]
    assert outcomes(run(*again).json) == ["pass", "fail"]
    file.write_text(ANYTHING)
    assert "mine.py has changed" in run(*again).err


def test_it_grades_a_sheet_with_no_expected_column(graded, sheet, file):
    sheet.write_text("prompt\nSay one\nSay two\n")
    file.write_text("def check(answer, row):\n    return 'one' in row['prompt']\n")
    result = graded().json
    assert (outcomes(result), result["summary"][0]["rate"]) == (["pass", "fail"], 0.5)


def test_a_column_that_only_the_check_reads_needs_no_flag(graded, run, sheet, file):
    sheet.write_text("prompt,keyword\nSay one,one\nSay two,three\n")
    result = graded().json
    assert outcomes(result) == ["pass", "fail"]
    sheet.write_text("prompt,keyword\nSay one,one\nSay two,two\n")
    assert outcomes(run("--rescore", result["id"], "--check", file, "--json").json) == ["pass"] * 2


def test_a_json_case_gives_its_id_prompt_and_reference(run, file, tmp_path):
    case = {"id": "a", "prompt": "1+1?", "expect": {"number": 2}, "reference": "2"}
    (tmp_path / "s.json").write_text(json.dumps({"cases": [case]}))
    file.write_text("import json\ncheck = lambda answer, row: (True, json.dumps(row))")
    result = run(tmp_path / "s.json", "--chain", "tiny:1b", "--check", file, "--json").json
    row = json.loads(result["scores"][0]["reason"])
    assert row == {"id": "a", "prompt": "1+1?", "reference": "2"}


def test_it_grades_a_team_and_its_vote(run, fake, sheet, file):
    fake.reply = lambda body: "one"
    team = ("--mode", "debate", "--chain", "tiny:1b,mid:3b")
    file.write_text(ANYTHING)
    result = run(sheet, *team, "--check", file, "--json").json
    passed = {score["setup"] for score in result["scores"] if score["outcome"] == "pass"}
    assert "majority vote" in passed and any(name.startswith("debate") for name in passed)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("row['nope']", "raised KeyError on line 4: 'nope'"),
        ("sys.exit(0)", "raised SystemExit"),
        ("os._exit(0)", "ended its process"),
        ("input()", "raised EOFError"),
        ("return None", "returned None, not a bool"),
        ("return 'False'", "returned 'False', not a bool"),
        ("return 1, 'fine'", "not a bool"),
        ("re.match('(a+)+$', 'a' * 99 + 'b')", "ran for over 1 s"),
    ],
)
def test_a_fault_leaves_that_case_unscored(graded, file, monkeypatch, fault, reason):
    monkeypatch.setattr(user_check, "SECONDS", 1.0)
    lines = ["import os, re, sys", "def check(answer, row):", "  if 'one' in answer:"]
    file.write_text("\n".join([*lines, f"    {fault}", "  return True"]))
    ran = graded()
    assert (ran.status, outcomes(ran.json)) == (1, ["unscored", "pass"])
    assert reason in ran.json["scores"][0]["reason"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [("def check(:", "SyntaxError"), ("x = 1", "no function check"), (None, "cannot read")],
)
def test_a_file_that_cannot_grade_is_refused_before_a_call(graded, file, fake, source, cause):
    file.write_text(source) if source else file.unlink()
    calls = []
    fake.reply = calls.append
    ran = graded()
    assert (ran.status, calls) == (2, []) and cause in ran.err


def test_what_it_prints_stays_out_of_the_json(fake, sheet, file):
    (file.parent / "beside.py").write_text("print('loading')")
    file.write_text("import beside, os\ncheck = lambda answer, row: os.write(1, b'noise') > 0")
    flags = ("--host", fake.url, "--chain", "tiny:1b", "--check", file, "--json")
    out, err = spawn("harness.py", sheet, *flags).communicate()
    assert outcomes(json.loads(out)) == ["pass", "pass"]
    assert "loading" in err and "noise" in err


@pytest.mark.parametrize("action", ["--resume", "--rescore"])
def test_a_result_that_names_it_does_not_load_it(graded, run, file, action):
    result = graded().json
    saved = {path: path.read_bytes() for path in runs_folder().glob("harness/*.json")}
    file.write_text(f"open({str(file.with_name('ran'))!r}, 'w')\n{KEYWORD}")
    ran = run(action, result["id"])
    assert ran.status == 2 and "--check" in ran.err
    assert run("--show", result["id"]).status == 0
    assert not file.with_name("ran").exists()
    assert {path: path.read_bytes() for path in runs_folder().glob("harness/*.json")} == saved


def test_it_resumes_with_the_same_file_only(graded, run, fake, file):
    fake.reply = lambda body: Reply("", status=500) if "two" in asked(body) else "one"
    ran = graded()
    assert outcomes(ran.json) == ["pass", "unscored"] and "--check" in ran.err.splitlines()[-1]
    fake.reply = lambda body: "three"
    resume = ("--resume", ran.json["id"], "--check", file, "--json")
    file.write_text(ANYTHING)
    assert "the check has changed" in run(*resume).err
    file.write_text(KEYWORD)
    assert outcomes(run(*resume).json) == ["pass", "pass"]


def test_rescoring_with_another_check_says_so(graded, run, file):
    first = graded().json
    file.write_text(ANYTHING)
    ran = run("--rescore", first["id"], "--check", file, "--json")
    assert "The check changed" in ran.err
    assert [(change["was"], change["now"]) for change in ran.json["changes"]] == [("fail", "pass")]
    assert ran.json["check"]["hash"][:12] in ran.json["command"]
    assert first["check"]["hash"][:12] not in ran.json["command"]


def test_results_of_different_checks_never_share_a_board(graded, run, sheet, file):
    run(sheet, "--chain", "tiny:1b")
    graded()
    run(sheet, "--chain", "mid:3b", "--check", file)
    file.write_text(ANYTHING)
    graded()
    boards = run("--leaderboard", "--json").json["boards"]
    assert sorted(len(board["rows"]) for board in boards) == [1, 1, 2]
    assert len({board["check"] for board in boards}) == 3


def start(web, suite=None, **order):
    suite = suite or web.post("/api/suites?name=sheet.csv", SHEET.encode()).json["id"]
    started = web.post("/api/harness", {"suite": suite, "chain": CHAIN, **order})
    return web.finished(f"/api/harness/{started.json['id']}") if started.status == 200 else started


def test_a_server_grades_own_suites_with_it_and_shipped_ones_if_asked(fake, file):
    fake.reply = asked
    with serving(fake.url, check=NamedCheck(str(file))) as web:
        result = start(web)
        assert outcomes(result) == ["pass", "fail"]
        assert start(web, use_check=False)["check"] is None
        shipped = start(web, "basics", limit=1)
        assert shipped["check"] is None

        file.write_text(ANYTHING)
        assert outcomes(start(web, "basics", limit=1, use_check=True)) == ["pass"]
        for before, passed in ((result, ["pass", "pass"]), (shipped, outcomes(shipped))):
            revision = web.post(f"/api/harness/{before['id']}/rescore").json["id"]
            assert outcomes(web.get(f"/api/harness/{revision}").json) == passed


def test_a_request_cannot_name_a_check(fake, file, graded):
    result = graded().json
    file.write_text(f"open({str(file.with_name('ran'))!r}, 'w')\n{KEYWORD}")
    with serving(fake.url) as web:
        assert web.get("/api/check").json == {"check": None}
        assert start(web, check=str(file))["check"] is None
        assert start(web, use_check=True).status == 400
        for action in ("rescore", "resume"):
            assert b"--check" in web.post(f"/api/harness/{result['id']}/{action}", {}).body
    assert not file.with_name("ran").exists()
