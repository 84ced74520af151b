"""Teams against their baselines."""

import json

import pytest

import harness
from local_llm_bench.checks.majority import count_votes
from local_llm_bench.records.case import Case
from tests.support.fake_ollama import Reply
from tests.support.programs import asked, program

THREE = ("--chain", "tiny:1b,mid:3b,big:8b")
SUMS = {
    "id": "sums",
    "prompt": "Find the cost of apples (2 at 3 each) and of pears (4 at 5 each), and the total.",
    "parts": [
        {"name": "apples", "key": "apple", "expect": {"number": 6}},
        {"name": "pears", "key": "pear", "expect": {"number": 20}},
    ],
    "total": 26,
}


@pytest.fixture
def score(fake, capsys, tmp_path):
    fake.max_loaded = 1

    def run(cases, *flags):
        (tmp_path / "suite.json").write_text(json.dumps({"cases": cases}))
        run_harness = program(harness.main, capsys, "--host", fake.url, "--json")
        return run_harness(tmp_path / "suite.json", *flags).json

    return run


def questions(count):
    return [{"prompt": f"Riddle {'?' * n}", "expect": {"number": 4}} for n in range(count)]


def passed(result):
    return {line["setup"]: line["passed"] for line in result["summary"]}


def stages(result):
    found = {}
    for stage in result["stages"]:
        found.setdefault(stage["name"], []).append(stage["found"])
    return found


def debating(first, later, verdict="It is 4.", ballot=None):
    """Each model says `first` alone and `later` in the rounds. Voters pick a 5 if they see one."""

    def reply(body):
        text, model = asked(body), body["model"]
        if "VOTE:" in text:
            return ballot or ("VOTE: B" if "B:\nIt is 5" in text else "VOTE: A")
        if "You are the moderator" in text:
            return verdict
        return f"It is {(later if 'your turn' in text else first)[model]}."

    return reply


def test_a_debate_is_shown_with_its_members_and_their_vote(score, fake):
    first = {"tiny:1b": 5, "mid:3b": 4, "big:8b": 4}
    fake.reply = debating(first, first | {"mid:3b": 5})
    result = score(questions(3), "--mode", "debate", *THREE, "--rounds", 1)
    assert passed(result) == {
        "debate (vote)": 0,
        "debate (verdict)": 3,
        "tiny:1b": 0,
        "mid:3b": 3,
        "big:8b": 3,
        "majority vote": 3,
    }
    assert [line["calls_per_task"] for line in result["summary"]] == [9, 7, 1, 1, 1, 3]
    assert len(fake.chats) == result["totals"]["calls"] == 3 * 10  # round 0 serves the baselines
    found = stages(result)
    assert sum(found["A right answer was changed to a wrong one"]) == 3
    assert found["A right answer was voted out"] == [True] * 3
    assert found["A right answer was overruled by the moderator"] == [False] * 3


@pytest.mark.parametrize("rounds", [0, 1, 3])
def test_a_debates_loads_do_not_grow_with_the_cases(score, fake, rounds):
    score(questions(4), "--mode", "debate", *THREE, "--rounds", rounds)
    assert len(fake.loads) <= 3 * (rounds + 2)


def test_a_moderators_failure_leaves_only_the_verdict_unscored(score, fake):
    same = dict.fromkeys(["tiny:1b", "mid:3b", "big:8b"], 4)
    fake.reply = debating(same, same, verdict=Reply(status=500))
    result = score(questions(1), "--mode", "debate", *THREE, "--rounds", 1)
    assert [s["outcome"] for s in result["scores"]] == ["pass", "unscored", *["pass"] * 4]


@pytest.mark.parametrize(("second", "outcome"), [(4, "pass"), (5, "fail")])
def test_a_tie_is_right_only_when_either_answer_would_do(score, fake, second, outcome):
    fake.reply = debating({"tiny:1b": 4, "mid:3b": second}, {}, ballot="VOTE: A")
    flags = ("--mode", "debate", "--chain", "tiny:1b,mid:3b", "--rounds", 0, "--ending", "vote")
    vote = score(questions(1), *flags)["scores"][0]
    assert vote["outcome"] == outcome and "tie" in vote["reason"]


def test_equal_cost_samples_the_best_member_as_often_as_the_team_called(score, fake):
    first = {"tiny:1b": 5, "mid:3b": 4, "big:8b": 5}
    fake.reply = debating(first, first)
    result = score(questions(2), "--mode", "debate", *THREE, "--rounds", 1, "--equal-cost")
    line = result["summary"][-1]
    assert (line["setup"], line["passed"]) == ("mid:3b sampled and voted", 2)
    samples = [chat["options"] for chat in fake.chats if chat["options"]["temperature"] == 0.7]
    assert len({options["seed"] for options in samples}) == 2 * line["calls_per_task"] == 20


def orchestrating(plan, pears, merge):
    def reply(body):
        text = asked(body)
        if "numbered list" in text:
            return plan
        if "workers answered" in text:
            return merge
        return "That is 6." if "apple" in text else f"That is {pears}."

    return reply


PLAN = "1. Price 2 apples at 3 each.\n2. Price 4 pears at 5 each."
RIGHT, WRONG = "Apples: 6\nPears: 20\nTotal: 26", "Apples: 6\nPears: 20\nTotal: 27"


@pytest.mark.parametrize(
    ("plan", "pears", "merge", "expected"),
    [
        (PLAN, 20, RIGHT, {"The lead's merge was right": [True]}),
        (PLAN, 20, WRONG, {"The merge lost an answer that the workers had right": [True]}),
        (
            PLAN,
            21,
            RIGHT,
            {
                "A worker got its part right": [True, False],
                "The workers' answers, merged by code, were right": [False],
                "The merge won an answer that the workers had missed": [True],
            },
        ),
        ("1. Price 2 apples at 3 each.", 20, WRONG, {"Every part got a subtask": [False]}),
        (
            "1. Apples: 2 × 3 = 6\n2. Price 4 pears at 5 each.",
            20,
            RIGHT,
            {"A subtask already contained its answer": [True, False]},
        ),
        ("It is 26.", 20, WRONG, {"The plan could be read": [False]}),
    ],
)
def test_each_stage_of_an_orchestrated_task_is_scored(score, fake, plan, pears, merge, expected):
    fake.reply = orchestrating(plan, pears, merge)
    result = score([SUMS], "--orchestrator", "--chain", "big:8b,tiny:1b")
    assert stages(result).items() >= expected.items()
    assert passed(result)["orchestrator (merged)"] == (merge == RIGHT)


def test_the_orchestrator_suite_takes_three_loads_with_its_baselines(fake, capsys):
    fake.max_loaded, fake.reply = 1, lambda body: f"1. {len(asked(body))} a\n2. b"
    result = program(harness.main, capsys)("orchestrator", "--host", fake.url, "--json").json
    assert fake.loads == ["big:8b", "tiny:1b", "big:8b"]
    assert [line["scored"] for line in result["summary"]] == [8] * 4


def test_the_verdict_sets_the_team_against_its_best_member(score, fake):
    in_team = orchestrating(PLAN, 20, WRONG)
    fake.reply = lambda body: RIGHT if asked(body) == SUMS["prompt"] else in_team(body)
    details = score([SUMS], "--orchestrator", "--chain", "big:8b,tiny:1b")["verdict"]["details"]
    assert any("big:8b, orchestrator (merged) won 0 questions and lost 1" in d for d in details)


def test_a_workers_failure_is_not_held_against_the_team(score, fake):
    working = orchestrating(PLAN, 20, WRONG)
    fake.reply = lambda body: Reply(status=500) if asked(body)[:7] == "Price 4" else working(body)
    result = score([SUMS], "--orchestrator", "--chain", "big:8b,tiny:1b")
    assert (result["scores"][0]["outcome"], result["stages"]) == ("unscored", [])


@pytest.mark.parametrize("long_one", ["Price 4", RIGHT])
def test_no_stage_is_blamed_for_an_answer_too_long_to_grade(score, fake, long_one):
    working = orchestrating(PLAN, 20, RIGHT)

    def reply(body):
        text = working(body)
        return text + " " + "x" * 100_001 * (long_one in (asked(body)[:7], text))

    fake.reply = reply
    assert score([SUMS], "--orchestrator", "--chain", "big:8b,tiny:1b")["stages"] == []


@pytest.mark.parametrize(
    ("expect", "answers", "winner"),
    [
        ({"number": 1}, ["It is 1.", "Twelve.", "6 + 6 = 12.0"], 1),
        ({"number": 2}, ["It is 1.", "It is 2."], 0),
        ({"date": "1 May"}, ["July 21, 1969", "1969-07-20", "July 20th, 1969"], 1),
        ({"any": [{"number": 1}, {"contains": "x"}]}, ["10 eggs in a box.", "Twelve.", "12"], 1),
        ({"number": 2}, ["No idea.", "No idea.", "It is 3."], 2),
        ({"contains": "Paris"}, ["Paris.", "The capital is Lyon.", "Lyon, on the Rhône."], 1),
        ({"contains": "Lyon"}, ["Lyon.", "The capital of France is Paris.", "Paris"], 1),
    ],
)
def test_a_majority_is_counted_without_the_key(expect, answers, winner):
    case = Case("a", "What is the capital of France?", expect)
    assert count_votes(case, answers).winner == winner


def test_a_team_that_lost_with_a_call_cut_off_is_cut_not_wrong(score, fake):
    same = dict.fromkeys(["tiny:1b", "mid:3b", "big:8b"], 4)
    fake.reply = debating(same, same, ballot=Reply("Let me think about", ending="length"))
    result = score(questions(1), "--mode", "debate", *THREE, "--rounds", 0)
    assert [s["outcome"] for s in result["scores"]] == ["cut", *["pass"] * 5]
    assert "A right answer was voted out" not in stages(result)


def test_the_best_member_is_chosen_again_on_resuming(score, fake, capsys):
    first = {"tiny:1b": 5, "mid:3b": 5, "big:8b": 4}
    working = debating(first, first)
    fake.reply = lambda body: Reply(status=500) if body["model"] == "big:8b" else working(body)
    begun = score(questions(1), "--mode", "debate", *THREE, "--rounds", 0, "--equal-cost")
    fake.reply = working
    ran = program(harness.main, capsys)("--host", fake.url, "--json", "--resume", begun["id"])
    assert [setup["seats"] for setup in ran.json["setups"] if setup["kind"] == "sampled"] == [
        ["big:8b"]
    ]
    assert ran.json["totals"]["wall_s"] is None


def test_a_part_is_graded_from_its_own_subtask(score, fake):
    fake.reply = orchestrating(
        "1. Name apples and pears.\n2. Price apples.\n3. Price pears.", 20, WRONG
    )
    result = score([SUMS], "--orchestrator", "--chain", "big:8b,tiny:1b")
    assert stages(result)["A worker got its part right"] == [True, True]
