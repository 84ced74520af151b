import json
import re

import pytest

import harness
from local_llm_bench.harness import reuse
from local_llm_bench.records.index import FILE_NAME
from tests.support.fake_ollama import FakeModel, Reply
from tests.support.programs import asked, program, runs_folder, serving


@pytest.fixture
def sheet(tmp_path):
    def write(rows=4, factor=2):
        lines = (f"What is twice {n}?,{factor * n}" for n in range(1, rows + 1))
        (tmp_path / "twice.csv").write_text("\n".join(["prompt,expected", *lines]))
        return tmp_path / "twice.csv"

    return write


@pytest.fixture
def score(fake, capsys, sheet):
    """Runs the sheet, and leaves in `fake` only that run's calls and loads."""
    run = program(harness.main, capsys, "--host", fake.url, "--json")
    fake.max_loaded = 1
    fake.reply = lambda body: f"It is {2 * int(re.search(r'twice (.)', asked(body))[1])}."

    def score(chain, *flags, **shape):
        del fake.requests[:], fake.loads[:]
        return run(sheet(**shape), "--chain", chain, *flags)

    return score


def path_of(result):
    return runs_folder() / "harness" / f"{result['id']}.json"


def calls_of(result):
    return [call for run in result["runs"].values() for call in run["calls"]]


def test_only_a_new_model_and_new_rows_are_asked(score, fake):
    first = score("tiny:1b,mid:3b").json
    second = score("big:8b,mid:3b,tiny:1b", "--reuse")
    assert [body["model"] for body in fake.chats] == ["big:8b"] * 4 and fake.loads == ["big:8b"]
    assert f"Reused 8 of 12 calls from results saved {first['created'][:10]}" in second.err
    assert "✓°" in second.err and second.json["totals"]["calls"] == 4
    times = {(s["setup"], s["case"]): s["seconds"] for s in second.json["scores"] if s["reused"]}
    assert times == {(s["setup"], s["case"]): s["seconds"] for s in first["scores"]}

    third = score("tiny:1b", "--reuse", rows=5).json
    assert [asked(body) for body in fake.chats] == ["What is twice 5?"]
    assert [s["reused"] for s in third["scores"]] == [first["created"]] * 4 + [None]


def test_a_setup_added_to_a_race_of_variants_costs_only_its_own_calls(score, fake, tmp_path):
    def reply(body):
        number = int(re.search(r"twice (\d+)", asked(body))[1])
        return f"It is {2 * number + (body['model'] == 'tiny:1b')}."

    (tmp_path / "brief.txt").write_text("Be brief.")
    (tmp_path / "polite.txt").write_text("Please: {prompt}")
    flags = ["--race", *(f"--variant={n}={tmp_path}/{n}.txt" for n in ("brief", "polite"))]
    fake.reply = reply
    first = score("tiny:1b,mid:3b", *flags, rows=60).json
    made = {json.dumps([body["model"], body["messages"]]) for body in fake.chats}
    assert len(made) == first["totals"]["calls"] < 4 * 60

    again = score("mid:3b,tiny:1b", *flags, "--reuse", rows=60).json
    assert not fake.chats and not fake.loads and again["race"]["looks"] == first["race"]["looks"]

    added = score("big:8b,mid:3b,tiny:1b", *flags, "--reuse", rows=60).json
    assert {body["model"] for body in fake.chats} == {"big:8b"} and fake.loads == ["big:8b"]
    assert all(bool(s["reused"]) != s["setup"].startswith("big") for s in added["scores"])

    (tmp_path / "polite.txt").write_text("Kindly: {prompt}")
    score("tiny:1b,mid:3b", *flags, "--reuse", rows=60)
    assert {asked(body)[:7] for body in fake.chats} == {"Kindly:"}


def test_a_time_limit_is_not_spent_on_reused_answers(score, fake):
    saved = score("tiny:1b,mid:3b", rows=9).json
    for call in calls_of(saved):
        call["timing"]["seconds"] = 1000
    path_of(saved).write_text(json.dumps(saved))
    race = score("tiny:1b,mid:3b", "--reuse", "--minutes", "5", rows=9).json["race"]
    assert race["ended"] == "all_asked" and not fake.chats


def test_reused_answers_are_graded_afresh(score, fake):
    score("tiny:1b")
    result = score("tiny:1b", "--reuse", factor=3).json
    assert not fake.requests and {s["outcome"] for s in result["scores"]} == {"fail"}


def test_without_the_flag_a_line_says_what_it_would_save(score, fake):
    assert "--reuse" not in score("tiny:1b").err
    ran = score("tiny:1b,mid:3b")
    assert "already hold 4 of these calls" in ran.err and len(fake.chats) == 8


def test_that_line_does_not_wait_for_a_long_reading(score, monkeypatch):
    score("tiny:1b")
    (runs_folder() / FILE_NAME).unlink()
    monkeypatch.setattr(reuse, "QUICKLY_READ", 10)
    assert "already hold" not in score("tiny:1b", "--no-save").err
    ran = score("tiny:1b", "--reuse", "--no-save")
    assert reuse.READING in ran.err and "Reused 4 of 4" in ran.err
    assert not (runs_folder() / FILE_NAME).exists()


@pytest.mark.parametrize(
    "again",
    [
        ("tiny:1b", "--rule", "Be brief."),
        ("tiny:1b", "--max-tokens", "500"),
        ("tiny:1b", "--cold"),
        ("tiny:1b@top_k=3",),
        ("tiny:1b@format=json",),
        ("tiny:1b@num_ctx=2048",),
    ],
)
def test_other_settings_are_asked(score, fake, again):
    score("tiny:1b")
    score(*again, "--reuse")
    assert len(fake.chats) == 4


def test_it_goes_by_the_digest_and_the_servers_version(score, fake):
    score("tiny:1b")
    fake.models.append(FakeModel("copy:1b", digest=fake.models[0].listing()["digest"]))
    assert {call["model"] for call in calls_of(score("copy:1b", "--reuse").json)} == {"copy:1b"}
    assert not fake.chats
    fake.models[0].digest = "f" * 64
    score("tiny:1b", "--reuse")
    assert len(fake.chats) == 4
    fake.version = "0.25.0"
    score("tiny:1b", "--reuse")
    assert len(fake.chats) == 4


@pytest.mark.parametrize(
    ("flags", "calls"),
    [
        (("tiny:1b", "--repeats", "3"), 8),
        (("tiny:1b@0.7",), 4),
        (("tiny:1b,mid:3b", "--mode", "debate"), 0),
    ],
)
def test_the_same_command_again_asks_only_independent_draws(score, fake, flags, calls):
    score(*flags)
    score(*flags, "--reuse")
    assert len(fake.chats) == calls


def test_samples_stay_independent(score, fake):
    fake.reply = lambda body: "It is 2."
    flags = ("tiny:1b,mid:3b", "--mode", "debate", "--equal-cost")
    score(*flags, rows=1)
    samples = [body for body in fake.chats if body["options"]["temperature"]]
    score(*flags, "--reuse", rows=1)
    assert fake.chats == samples != []


def test_a_failure_is_asked_again_and_a_cut_at_the_limit_is_not(score, fake):
    replies = {
        "1": Reply(status=400),
        "2": Reply("It is", ending="length", final={"eval_count": 1024}),
        "3": Reply("It is", ending="length", final={"eval_count": 2}),
    }
    fake.reply = lambda body: replies.get(asked(body)[-2], "8")
    score("tiny:1b")
    score("tiny:1b", "--reuse")
    assert {asked(body)[-2] for body in fake.chats} == {"1", "3"}


def test_a_call_in_a_shrunk_context_is_asked_again(score, fake):
    saved = score("tiny:1b").json
    calls_of(saved)[0]["shrunk_from"] = 8192
    path_of(saved).write_text(json.dumps(saved))
    score("tiny:1b", "--reuse")
    assert len(fake.chats) == 1


def test_another_machines_times_never_count(score, fake):
    fake.reply = lambda body: "It is 2."
    saved = score("tiny:1b").json
    saved["setup"]["servers"][""]["machine"]["cpu"] = "Another CPU"
    path_of(saved).write_text(json.dumps(saved))
    for _ in range(2):  # the second takes them from a result of this machine's
        ran = score("tiny:1b,mid:3b", "--mode", "debate", "--reuse")
        timed = {line["setup"] for line in ran.json["summary"] if line["seconds_per_task"]}
        assert timed == {"mid:3b"} and "The times of 4 are left out" in ran.err


def test_times_taken_in_parallel_are_not_mixed_with_others(score, fake):
    score("tiny:1b", "--parallel", "2")
    assert {s["seconds"] for s in score("tiny:1b", "--reuse").json["scores"]} == {None}


def test_it_follows_changed_and_deleted_files(score, fake):
    path = path_of(score("tiny:1b").json)
    path.write_text(path.read_text().replace("It is 2.", "It is 9."))
    assert score("tiny:1b", "--reuse", "--no-save").json["scores"][0]["answer"] == "It is 9."
    path.unlink()
    score("tiny:1b", "--reuse")
    assert len(fake.chats) == 4


def test_the_page_shows_the_date_on_the_cell(fake):
    order = {"suite": "basics", "limit": 2, "chain": [{"model": "tiny:1b"}], "reuse": True}
    with serving(fake.url) as web:
        paths = (f"/api/harness/{web.post('/api/harness', order).json['id']}" for _ in range(2))
        first, second = map(web.finished, paths)
        query = f"case={second['cases'][0]['id']}&setup=tiny:1b"
        cell = web.get(f"/api/harness/{second['id']}/cell?{query}").body.decode()
    assert len(fake.chats) == 2 and f"reused from {first['created'][:10]}" in cell
