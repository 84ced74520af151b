"""The recommendation, variants, the baseline and a race, through the command line."""

import json
import re
import shlex
from urllib.request import urlopen
from xml.etree import ElementTree

import pytest

import harness
from tests.support.doubling import THREE, knowing, saved, sheet
from tests.support.fake_ollama import FakeModel, Reply
from tests.support.programs import asked, program, serving


@pytest.fixture
def score(fake, capsys):
    fake.max_loaded, fake.reply = 1, knowing(tiny=2, mid=5, big=10, eyes=1)
    return program(harness.main, capsys, "--host", fake.url)


def test_a_recommendation_leads_and_scores_come_best_first(score, tmp_path):
    ran = score(sheet(tmp_path, 30), *THREE, "--json")
    found = ran.json["recommendation"]
    assert (found["use"], found["top"], found["shown"]) == ("big:8b", "big:8b", True)
    assert found["text"] == "Use big:8b: 100% (89–100%). It is shown to be the best."
    assert found["text"] in ran.err
    assert [line["setup"] for line in ran.json["summary"]] == ["tiny:1b", "mid:3b", "big:8b"]
    rows = re.findall(r"^\W*(\w+:\db) +\d+%.* (\S+ [GM]B)", ran.err, re.M)
    assert rows == [("big:8b", "5.0 GB"), ("mid:3b", "2.0 GB"), ("tiny:1b", "800 MB")]


def test_use_this_is_a_request_that_works(score, tmp_path, fake):
    chain = ("--chain", "tiny:1b,big:8b@top_k=7", "--rule", "Be 'brief'.")
    out = score(sheet(tmp_path, 10), *chain, "--use-this").out
    words = shlex.split(out[out.index("curl ") : out.index("Its last message")])
    with urlopen(words[1], words[-1].encode()) as reply:
        assert json.load(reply)["message"]["content"].startswith("It is ")
    sent = fake.chats[-1]
    assert (sent["model"], sent["options"]["top_k"]) == ("big:8b", 7)
    assert sent["messages"][0] == {"role": "system", "content": "Be 'brief'."}
    for line in ("FROM big:8b", "PARAMETER top_k 7", '''SYSTEM """Be 'brief'."""'''):
        assert line in out


def test_variants_share_one_load_a_model(score, tmp_path, fake):
    (tmp_path / "terse.txt").write_text("Be terse.\n")
    (tmp_path / "wrap.txt").write_text("Q: {question}\nA:")
    (tmp_path / "cool.json").write_text('{"rule": "Be calm.", "top_k": 3}')
    files = {"terse": "terse.txt", "wrap": "wrap.txt", "cool": "cool.json"}
    flags = [
        word for name, file in files.items() for word in ("--variant", f"{name}={tmp_path / file}")
    ]
    ran = score(sheet(tmp_path, 4), "--chain", "tiny:1b,big:8b", *flags, "--json")
    names = [line["setup"] for line in ran.json["summary"]]
    assert names == [f"{model} [{name}]" for model in ("tiny:1b", "big:8b") for name in files]
    assert fake.loads == ["tiny:1b", "big:8b"]
    sent = {
        (*(m["content"] for m in body["messages"]), body["options"].get("top_k"))
        for body in fake.chats
        if "twice 1?" in asked(body)
    }
    assert sent == {
        ("Be terse.", "What is twice 1?", None),
        ("Q: What is twice 1?\nA:", None),
        ("Be calm.", "What is twice 1?", 3),
    }
    assert "Models and prompts" in ran.err
    again = score(*shlex.split(ran.json["command"])[2:], "--json")
    assert [line["setup"] for line in again.json["summary"]] == names


def test_a_variant_is_asked_in_one_stretch_so_that_the_server_can_cache_it(score, tmp_path, fake):
    flags = [f"--variant={name}={json.dumps({'text': name})}" for name in ("Terse", "Calm")]
    score(sheet(tmp_path, 3), "--chain", "tiny:1b", *flags)
    sent = [body["messages"][0]["content"] for body in fake.chats if "twice" in asked(body)]
    assert sent == ["Terse"] * 3 + ["Calm"] * 3


@pytest.mark.parametrize(
    ("text", "cause"), [("{questoin}", "question"), ("{question} {answer}", "answer")]
)
def test_a_template_that_cannot_be_fair_is_refused(score, tmp_path, fake, text, cause):
    (tmp_path / "bad.txt").write_text(text)
    ran = score(sheet(tmp_path, 4), *THREE, "--variant", f"bad={tmp_path / 'bad.txt'}")
    assert (ran.status, fake.chats) == (2, [])
    assert "The variant bad" in ran.err and cause in ran.err


def test_a_vote_is_a_row_for_free(score, tmp_path, fake):
    result = score(sheet(tmp_path, 10), *THREE, "--vote", "--json").json
    vote = result["summary"][-1]
    assert (vote["setup"], vote["passed"], len(fake.chats)) == ("majority vote", 5, 30)


def test_a_baseline_gates_ci(score, tmp_path):
    file, report = sheet(tmp_path, 40), tmp_path / "junit.xml"
    ran = score(file, "--chain", "mid:3b,big:8b", "--baseline", "big:8b", "--junit", report)
    assert ran.status == 1
    assert "mid:3b is worse than big:8b by more than 3 points" in ran.out
    suites = {s.get("name"): s for s in ElementTree.parse(report).getroot()}
    counts = {name: (s.get("tests"), s.get("failures")) for name, s in suites.items()}
    assert counts == {"mid:3b": ("40", "20"), "big:8b": ("40", "0"), "baseline": ("1", "1")}

    ran = score("--show", saved(), "--baseline", "mid:3b", "--junit", report)
    assert ran.status == 0
    assert "big:8b is no worse than mid:3b" in ran.out


def test_a_saved_baseline_holds_when_the_prompt_is_reworded(score, tmp_path, fake):
    file = sheet(tmp_path, 40)
    score(file, "--chain", "big:8b")
    today = saved()
    assert score(file, "--chain", "big:8b", "--baseline", today).status == 0
    fake.reply = knowing(big=4)
    ran = score(file, "--chain", "big:8b", "--template", "Say: {question}", "--baseline", today)
    assert ran.status == 1
    assert "(-60 on 40 cases)" in ran.out


def test_junit_writes_over_nothing_else(score, tmp_path):
    file = sheet(tmp_path, 4)
    before = file.read_bytes()
    assert score(file, *THREE, "--junit", file).status == 2
    assert file.read_bytes() == before


def test_a_race_drops_setups_and_can_be_carried_on(score, tmp_path, fake):
    ran = score(sheet(tmp_path, 100), *THREE, "--race", "--json")
    result = ran.json
    assert (ran.status, result["status"], result["race"]["ended"]) == (0, "done", "one_left")
    assert [(d["setup"], d["after"]) for d in result["race"]["dropped"]] == [
        ("tiny:1b", 24),
        ("mid:3b", 24),
    ]
    assert (len(fake.chats), len(fake.loads)) == (72, 3)
    assert not any(line["unscored"] or line["unasked"] for line in result["summary"])
    assert result["recommendation"]["use"] == "big:8b"
    assert "out after 24" in ran.err and "--full" in ran.err
    assert "tiny:1b" not in score("--leaderboard").out

    full = score("--resume", saved(), "--full", "--json").json
    assert (full["race"], len(fake.chats)) == (None, 300)
    assert [line["passed"] for line in full["summary"]] == [20, 50, 100]
    assert "--race" not in full["command"]
    assert "tiny:1b" in score("--leaderboard").out


def test_a_race_that_was_stopped_resumes_to_the_same_end(score, tmp_path, fake):
    file, fake.reply = sheet(tmp_path, 120), knowing(tiny=2, mid=9, big=10)
    whole = score(file, *THREE, "--race", "--json", "--no-save").json
    calls = len(fake.chats)
    with serving(fake.url) as client:
        upload = client.post("/api/suites?name=doubling.csv", file.read_bytes()).json
        answer, path = fake.reply, []

        def stopping(body):
            if len(fake.chats) == calls + 60:
                client.post(f"{path[0]}/stop")
            return answer(body)

        fake.reply = stopping
        chain = [{"model": name} for name in THREE[1].split(",")]
        started = client.post("/api/harness", {"suite": upload["id"], "chain": chain, "race": True})
        path.append(f"/api/harness/{started.json['id']}")
        assert client.finished(path[0])["status"] == "interrupted"
        client.post(f"{path[0]}/resume", {})
        resumed = client.finished(path[0])
    assert resumed["race"] == whole["race"]
    assert len(fake.chats) <= 2 * calls + 1


def test_all_models_within_a_time_limit(score, tmp_path, fake):
    answer = knowing(tiny=10, mid=10, big=10, eyes=10)
    fake.reply = lambda body: Reply(answer(body), delay=0.01)
    ran = score(sheet(tmp_path, 400), "--chain", "all", "--minutes", "0.05", "--json")
    result = ran.json
    assert (ran.status, result["status"], result["race"]["ended"]) == (0, "done", "out_of_time")
    assert {line["setup"] for line in result["summary"]} == {
        "tiny:1b",
        "mid:3b",
        "big:8b",
        "eyes:2b",
    }
    assert len(fake.chats) < 400
    assert not any(line["unscored"] for line in result["summary"])


def test_the_models_that_were_left_out_are_named(score, tmp_path, fake):
    fake.models += [FakeModel(f"tiny:{n}b") for n in range(2, 8)]
    assert re.search(r"Left out: \S+.*--chain all", score(sheet(tmp_path, 2)).err)


def test_nothing_is_offered_when_nothing_passed(score, tmp_path, fake):
    fake.reply = lambda body: "0"
    out = score(sheet(tmp_path, 4), *THREE, "--use-this").out
    assert "No setup passed a question" in out and "curl" not in out


def test_a_new_prompt_is_held_against_the_same_model_as_saved(score, tmp_path):
    file, chain = sheet(tmp_path, 40), ("--chain", "tiny:1b,big:8b")
    before = score(file, *chain, "--json").json["id"]
    ran = score(file, *chain, "--variant", 'new={"rule": "Hm."}', "--baseline", before, "--json")
    against = [(row["baseline"], row["gap"]) for row in ran.json["baseline"]["rows"]]
    assert (against, ran.status) == ([("tiny:1b as saved", 0), ("big:8b as saved", 0)], 0)


def test_a_setup_that_only_lacked_tokens_is_not_ruled_out(score, tmp_path, fake):
    answer = fake.reply
    fake.reply = lambda b: Reply("Let me", ending="length") if "big" in b["model"] else answer(b)
    found = score(sheet(tmp_path, 60), *THREE, "--json").json["recommendation"]
    assert (found["use"], found["ruled_out"]) == ("mid:3b", ["tiny:1b"])
    assert "As scored, no other is likely to be better" in found["text"]
    assert found["open_answers"] == {"cut": 60}


def test_a_margin_of_1_is_not_taken_as_100_points(score, tmp_path):
    file = sheet(tmp_path, 4)
    result = score(file, *THREE, "--margin", "1%", "--json").json
    assert result["margin"] == 0.01
    for start in ((file, *THREE), ("--show", result["id"])):
        ran = score(*start, "--margin", "1")
        assert ran.status == 2 and "write 1%" in ran.err


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Answer: {question}", "leaves out 'passage'"),
        ("Answer: {riddle}", "with {riddle} as it stands"),
        ("{passage} So: {question}", None),
        ("Briefly: {prompt}", None),
    ],
)
def test_a_variant_that_misses_a_column_says_so(score, tmp_path, fake, text, warning):
    (tmp_path / "read.csv").write_text("passage,question,answer\nBob did it.,Who did it?,Bob\n")
    fake.reply = lambda body: "Bob"
    variant = f"mine={json.dumps({'text': text})}"
    ran = score(tmp_path / "read.csv", *THREE, "--variant", variant)
    assert (warning in ran.out and warning in ran.err) if warning else "variant" not in ran.out


@pytest.mark.parametrize(
    ("text", "status"), [("{question}", 2), ("{question} {options}", 0), ("{question} {A} {B}", 0)]
)
def test_a_variant_must_show_the_options_of_a_lettered_key(score, tmp_path, fake, text, status):
    (tmp_path / "pick.csv").write_text("question,A,B,answer\nThe sky?,red,blue,B\n")
    fake.reply = lambda body: "B"
    ran = score(tmp_path / "pick.csv", *THREE, "--variant", f"mine={json.dumps({'text': text})}")
    assert (ran.status, "Put {options} in it" in ran.err) == (status, bool(status))


def test_a_race_that_had_no_time_to_compare_anything_is_no_success(score, tmp_path, fake):
    fake.reply = lambda body: Reply("It is 2.", delay=5)
    ran = score(sheet(tmp_path, 30), "--chain", "tiny:1b,big:8b", "--minutes", 0.005)
    assert ran.status == 1 and "There is no answer from tiny:1b and big:8b" in ran.out


def test_a_race_gives_no_count_of_the_questions_that_would_firm_it_up(score, tmp_path, fake):
    fake.reply = knowing(tiny=5, mid=5, big=5)
    found = score(sheet(tmp_path, 12), *THREE, "--race", "--json").json["recommendation"]
    assert (found["is_guess"], found["more_cases"]) == (True, None)
