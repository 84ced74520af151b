"""A runs folder that the first release left behind means the same today.

Real models made `1/folder`. `1/expected` holds what that release itself then made of the folder.
These tests go through flags and routes alone, so that they outlast any change inside.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

import bench
import harness
from tests.support.data import ROOT
from tests.support.fake_ollama import Reply
from tests.support.programs import asked, program, serving
from tests.support.released import FOLDER, SAVED, keeps, models_of, stored

IDENTITIES, RESUMES, ARENA = (
    stored(SAVED / f"expected/{name}.json") for name in ("identities", "resumes", "arena")
)
RUNS, RESULTS = sorted(FOLDER.glob("*.j*")), sorted(FOLDER.glob("harness/*"))
JOURNALS = [path for path in RUNS + RESULTS if path.suffix == ".journal"]
UPLOADS = sorted(FOLDER.glob("suites/*.csv"))
ENDINGS = {"answered": "stop", "cut_off": "length"}


def each(paths):
    return pytest.mark.parametrize("path", list(paths), ids=lambda path: path.name)


@pytest.fixture(autouse=True)
def runs(isolated, tmp_path, monkeypatch):
    """A copy at ~/runs, which is where the results say that their suites are."""
    runs = shutil.copytree(FOLDER, tmp_path / "runs")
    shutil.copytree(SAVED / "harness", runs / "harness", dirs_exist_ok=True)
    for name, folder in {"HOME": tmp_path, "USERPROFILE": tmp_path, "LLM_BENCH_RUNS": runs}.items():
        monkeypatch.setenv(name, str(folder))
    return runs


@pytest.fixture
def web(fake, runs):
    with serving(fake.url) as client:
        yield client


@pytest.fixture
def ask(fake, capsys):
    return program(bench.main, capsys, "--host", fake.url, "--json")


@pytest.fixture
def score(fake, capsys):
    return program(harness.main, capsys, "--host", fake.url, "--json")


def route(path):
    return f"/api/{'harness' if path.parent.name == 'harness' else 'runs'}/{path.stem}"


def calls_of(record):
    """The calls that got a reply, by their run's id and their key."""
    return {
        (run["id"], call["key"]): call
        for run in (record["runs"].values() if "runs" in record else [record])
        for call in run["calls"]
        if call["finish"] != "stopped"
    }


def sent(body):
    options = body["options"]
    sampling = {"seed": options["seed"], "temperature": options["temperature"]}
    return {"model": body["model"], "messages": body["messages"], **sampling}


def in_any_order(values):
    return sorted(json.dumps(value, sort_keys=True) for value in values)


@each(path for path in RUNS + RESULTS if path not in JOURNALS)
def test_a_record_opens_whole(web, path):
    assert keeps(web.get(route(path)).json, stored(path))
    assert web.get(f"{route(path)}/report.md").status == 200


@each(JOURNALS)
def test_a_killed_programs_journal_is_recovered_whole(web, runs, path):
    began, *lines = map(json.loads, path.read_bytes().splitlines())
    events = [event for line in lines for event in line]
    calls = [e["call"] for e in (event.get("event", event) for event in events) if "call" in e]
    scores = [one for event in events for one in event.get("scores", [])]

    record = web.get(route(path)).json
    assert record["status"] == "interrupted"
    filled_in = {"status", "totals", *(key for key, value in began.items() if not value)}
    assert keeps(record, {key: began[key] for key in began.keys() - filled_in})
    assert calls and keeps(list(calls_of(record).values()), calls)
    assert all(any(keeps(now, then) for now in record["scores"]) for then in scores)
    copy = runs / path.relative_to(FOLDER)
    assert not copy.exists() and stored(copy.with_suffix(".json"))["id"] == began["id"]


@each(FOLDER / "harness" / name for name in RESUMES)
def test_an_unfinished_result_asks_only_what_is_missing(fake, score, runs, path):
    fake.models[:] = models_of(stored(path))
    copy = runs / "harness" / path.name
    before = calls_of(score("--show", copy).json)
    result = score("--resume", copy).json
    assert in_any_order(map(sent, fake.chats)) == in_any_order(RESUMES[path.name])
    assert (result["id"], result["status"]) == (path.stem, "done")
    after = calls_of(result)
    assert before and all(after[key]["text"] == call["text"] for key, call in before.items())


@each(RESULTS)
def test_a_results_command_asks_the_same_under_the_same_ids_and_keys(fake, web, score, path):
    """A resume finds calls by these, but looks up only those of the runs that were cut short."""
    saved = web.get(route(path)).json
    calls = calls_of(saved)

    def as_before(body):
        for call in calls.values():
            if sent(call) == sent(body):
                return Reply(call["text"], ending=ENDINGS[call["finish"]])
        return "This was never asked."

    fake.models[:], fake.reply = models_of(saved), as_before
    again = score(*shlex.split(saved["command"])[2:]).json
    assert again["suite"]["hash"] == saved["suite"]["hash"]
    assert calls and calls.keys() <= calls_of(again).keys()


def standings(web):
    """Each voter's rows. A person is the voter ""."""
    arena = web.get("/api/arena").json
    assert arena["damaged"] == []
    return {
        board["judge"] or "": {row["name"]: row for one in board["groups"] for row in one["rows"]}
        for board in arena["boards"]
    }


def test_votes_count_as_they_did_and_no_pair_is_offered_again(web):
    now = standings(web)
    assert keeps(now, ARENA["standings"])
    assert list(map(len, now.values())) == list(map(len, ARENA["standings"].values()))
    assert web.get("/api/arena/pair").json["left_to_vote"] == ARENA["left_to_vote"]


def test_a_judge_is_not_asked_again_about_a_pair(fake, capsys, runs):
    shutil.rmtree(runs / "harness")
    fake.models[:] = models_of(stored(RESULTS[0]))
    ran = program(harness.main, capsys)("--arena", "--judge", "smollm2:360m", "--host", fake.url)
    assert (ran.status, len(fake.chats)) == (0, ARENA["judge_calls_left"])


def voted_keys(runs):
    votes = [stored(path) for path in runs.glob("arena/*.json")]
    return {vote[side]["contestant"]["key"] for vote in votes for side in ("left", "right")}


def test_the_same_seats_asked_anew_are_the_same_contestants(fake, web, ask, score, runs):
    voted = voted_keys(runs)
    shutil.rmtree(runs)

    def reply(body):
        """Equal answers make no pair, and a debate whose vote is tied has no answer."""
        ballot = re.findall(r"Answer (\w):\nReply (\d+)", asked(body))
        if ballot and "VOTE:" in asked(body):
            return f"VOTE: {min(ballot, key=lambda entry: entry[1])[0]}"
        return f"Reply {len(fake.chats)}."

    fake.reply = reply
    for record in (stored(path) for path in RUNS if path not in JOURNALS):
        fake.models[:] = models_of(record)
        chain = ",".join(
            f"{seat['model']}@{'default' if seat['default_temperature'] else seat['temperature']}"
            for seat in record["chain"]
        )
        assert ask("--chain", chain, *["--think"] * record["think"], "Who are you?").status == 0
    debate = stored(SAVED / "harness/debate.json")
    fake.models[:] = models_of(debate)
    assert score(*shlex.split(debate["command"])[2:], "--limit", 1).status == 0
    while pair := web.get("/api/arena/pair").json["pair"]:
        assert web.post("/api/arena/votes", {"pair": pair, "choice": "tie"}).status == 200
    assert voted_keys(runs) >= voted


def test_the_leaderboard_has_the_rows_that_it_had(web, runs):
    for path in runs.glob("harness/*"):
        if path.stem not in IDENTITIES["results"]:
            path.unlink()
    board = web.get("/api/leaderboard").json
    rows = [
        [one["suite"], row["result"], row["name"]]
        for one in board["boards"] + board["speed_boards"]
        for row in one["rows"]
    ]
    assert (sorted(rows), board["damaged"]) == (IDENTITIES["leaderboard_rows"], [])


# One of the probes asks about the README, so that suite changes with it.
@pytest.mark.parametrize("suite", sorted(IDENTITIES["suite_hashes"].keys() - {"probes"}))
def test_a_suite_has_the_hash_that_it_had(web, fake, suite):
    fake.reply = lambda body: Reply(status=500)  # so that nothing has to be graded
    started = web.post("/api/harness", {"suite": suite, "limit": 1}).json
    result = web.finished(f"/api/harness/{started['id']}")
    assert result["suite"]["hash"] == IDENTITIES["suite_hashes"][suite]


@each(UPLOADS)
def test_an_uploaded_suite_opens_in_its_encoding(web, path):
    suites = {suite["id"]: suite for suite in web.get("/api/suites").json["suites"]}
    prompts = [case["prompt"] for case in suites[f"own/{path.name}"]["preview"]]
    assert prompts[2:] == ["A café sells “crème” at €3. What do two cost, in euros?"]


def test_a_case_is_added_after_those_that_were_there(web, runs):
    assert web.post("/api/suites/mine/cases", {"prompt": "2 + 2?", "expected": "4"}).status == 200
    *old, new = stored(runs / "suites/mine.json")["cases"]
    assert keeps(old, stored(FOLDER / "suites/mine.json")["cases"]) and new["prompt"] == "2 + 2?"


def test_the_mode_in_the_releases_manual_runs_as_written(tmp_path, fake):
    modes = shutil.copytree(ROOT / "modes", tmp_path / "modes")
    shutil.copy(SAVED / "pair-mode.txt", modes / "pair.py")
    listing = (modes / "__init__.py").read_text()
    (modes / "__init__.py").write_text(re.sub(r"(_FILES = [^)]*\")", r'\1, "pair"', listing))
    fake.reply = lambda body: f"Words of {body['model']}"

    def run(name, *flags):
        start = f"import sys; sys.path.append({str(ROOT)!r}); import {name}; exit({name}.main())"
        command = [sys.executable, "-c", start, *map(str, flags)]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    flags = ["--mode", "pair", "--host", fake.url, "--json"]
    record = json.loads(run("bench", *flags, "Hi"))
    assert record["answers"] == {"edited": "Words of big:8b"}
    assert fake.chats[1]["messages"][-1]["content"].endswith("to: Hi\n\nWords of tiny:1b")
    run("report", tmp_path / f"runs/{record['id']}.json")
    report = next(tmp_path.glob("runs/**/*.md")).read_text("utf-8")
    assert "Words of tiny:1b" in report and "Words of big:8b" in report
    rows = [row["setup"] for row in json.loads(run("harness", *flags, "--limit", 1))["summary"]]
    assert rows == ["pair (edited)", "tiny:1b", "big:8b", "majority vote"]
