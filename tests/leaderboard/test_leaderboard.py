"""The leaderboard: who is on which board, in what order, and what it claims."""

import csv
import io
import itertools
import json
from dataclasses import replace

import pytest

import harness
from local_llm_bench.backends.interface import ModelInfo, ServerInfo
from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.machine import Machine
from local_llm_bench.base.nodes import ATTRIBUTE_PREFIXES, ATTRIBUTES, TAGS
from local_llm_bench.harness.options import Protocol
from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.leaderboard import Leaderboard, Query, standings_csv, standings_view
from local_llm_bench.leaderboard.tiers import tier_of
from local_llm_bench.record import Call, Provenance, Run, Seat, Timing
from local_llm_bench.records.case import Case, Score
from local_llm_bench.records.speed import Speed, measure
from local_llm_bench.records.store import Store
from local_llm_bench.view.writers.terminal import to_text
from local_llm_bench.web.http import Request
from local_llm_bench.web.page_wording import page_view
from local_llm_bench.web.routes.leaderboard import leaderboard_routes
from tests.support.programs import program

OUTCOMES = {"p": "pass", "f": "fail", "c": "cut", "u": "unscored"}
LAPTOP = Machine("M2", 8, 16 << 30, "M2", "macOS 14.1, arm64")
HERE = ServerInfo("ollama", "http://127.0.0.1:11434", True, "0.24.0", machine=LAPTOP)
CLOCK = itertools.count()


def made(model="a", marks="ppff", speed=50, *, server=HERE, info=None, timing=None, **fields):
    """One model's result. Each letter of `marks` is a case's outcome; "-" was never asked."""
    tick, seat = next(CLOCK), Seat(model, model, "model", fields.pop("temperature", 0.0))
    about = ModelInfo(model, **{"digest": f"digest of {model}", **(info or {})})
    timed = Timing(seconds=2, tokens=101, eval_s=100 / speed, **(timing or {}))
    call = Call(1, model, model, "answer", [], finish="answered", timing=timed)
    asked = {str(n): OUTCOMES[mark] for n, mark in enumerate(marks) if mark != "-"}
    result = Result(
        SuiteInfo("quiz", "hash1", len(marks)),
        "blind",
        [seat],
        [Row(model, "alone", [model])],
        id=f"r{tick:05}",
        created=f"2026-01-01T00:00:00.{tick:05}Z",
        status="interrupted" if "-" in marks else "done",
        setup=Provenance("0", {about.server: server}, {model: about}),
        cases=[Case(str(n), f"Question {n}?") for n in range(len(marks))],
        scores=[Score(model, n, how, runs=[n], seconds=2, calls=1) for n, how in asked.items()],
        runs={n: Run("blind", "", [seat], status="done", calls=[call]) for n in asked},
    )
    return replace(result, **fields)


def timed(model, samples, by_clock=False, size=256, protocol=None):
    speed = Speed(model, model, size, generation=measure(samples), by_clock=by_clock)
    suite = SuiteInfo("speed", "h", 0)
    return replace(made(model, ""), suite=suite, protocol=protocol or Protocol(), speed=[speed])


def revised(result, **fields):
    first = result.revision_of or result.id
    new = f"r{next(CLOCK):05}"
    return replace(result, id=new, revision=result.revision + 1, revision_of=first, **fields)


@pytest.fixture
def store(tmp_path):
    return Store(Result, tmp_path / "harness")


@pytest.fixture
def read(store):
    leaderboard = Leaderboard(store)

    def save_and_read(*results, **query):
        for result in results:
            store.save(result)
        return leaderboard.read(Query(**query))

    return save_and_read


def rows(standings):
    [board] = standings.boards
    return board.rows


def text(standings, width=None):
    return to_text(standings_view(standings), width, colour=False)


def lines(standings):
    return list(csv.DictReader(io.StringIO(standings_csv(standings).lstrip("\ufeff"))))


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2:])


def test_real_results_with_a_team_a_part_and_a_revision(fake, store, read):
    def run(*flags):
        assert harness.main([*flags, "--host", fake.url, "--runs", str(store.folder.parent)]) == 0

    suite = store.folder.parent / "sums.json"
    cases = [{"id": f"c{n}", "prompt": f"{n} + 1?", "expect": {"number": n + 1}} for n in (1, 2)]
    suite.write_text(json.dumps({"name": "sums", "cases": cases}))
    fake.reply = lambda body: "2"
    run(str(suite), "--chain", "tiny:1b,mid:3b")
    run(str(suite), "--chain", "tiny:1b,mid:3b", "--mode", "debate", "--rounds", "1")
    debate = max(store.folder.glob("*.json"))
    run("--rescore", str(debate))
    run(str(suite), "--chain", "tiny:1b", "--limit", "1")

    whole, part = read().boards
    assert (whole.cases, part.cases, whole.hash) == (2, 1, part.hash)
    alone = {row.name: (row.tier, row.score) for row in whole.rows if row.kind == "alone"}
    assert alone == {"tiny:1b": ("Micro", 0.5), "mid:3b": ("Small", 0.5)}
    assert {row.kind for row in whole.rows} == {"alone", "team", "vote"}
    assert {(row.revision, row.revisions[0].result) for row in whole.rows} == {(2, debate.stem)}
    assert all(("rounds 1" in row.variant) == (row.kind == "team") for row in whole.rows)
    assert "Rank  Model" in text(read(), 80)


@pytest.mark.parametrize(
    "other",
    [
        {"suite": SuiteInfo("quiz", "hash2", 4)},
        {"suite": SuiteInfo("other", "hash1", 4)},
        {"rule": "Be brief."},
        {"settings": {"order": "photo"}},
        {"cases": [Case("0", "Question 0?")], "scores": [Score("b", "0", "pass")]},
        {"cases": [Case(str(n), f"Question {n}?", {"number": 1}) for n in range(4)]},
        {"mode": "persona", "runs": {}},
    ],
)
def test_other_questions_are_another_board(read, other):
    standings = read(made("a"), made("b", **other))
    assert sorted([row.name for row in board.rows] for board in standings.boards) == [["a"], ["b"]]
    titles = [str(node[2:4]) for node in standings_view(standings)[:2]]
    assert titles[0] != titles[1]


def test_the_newest_stands_even_when_it_is_worse(read):
    updated = replace(HERE, version="0.25.0", machine=replace(LAPTOP, os="macOS 15.0, arm64"))
    old = made("a", "pppp")
    new = made("alias", "pfff", info={"digest": "digest of a"}, server=updated, seed=4)
    [row] = rows(read(new, replace(old, id="zz")))
    assert (row.result, row.score) == (new.id, 0.25)


@pytest.mark.parametrize(
    "other",
    [
        {"info": {"digest": "pulled again"}},
        {"info": {"server": "second"}},
        {"server": replace(HERE, kind="openai")},
        {"server": replace(HERE, machine=replace(LAPTOP, memory=32 << 30))},
        {"temperature": 0.7},
        {"temperature": None},
        {"think": True, "info": {"capabilities": ["thinking"]}},
        {"max_tokens": 50},
    ],
)
def test_what_is_not_the_same_model_or_machine(read, other):
    assert len(rows(read(made(), made(**other)))) == 2


def test_a_result_whose_cut_answers_were_redone_stands_for_both_limits(read):
    redone = {"max_tokens": 4000, "earlier_max_tokens": [None]}
    before = made(marks="ppcc"), made(max_tokens=4000)
    (row,) = rows(read(*before, made(marks="pppp", **redone)))
    assert (row.score, row.variant) == (1, ["max tokens 4000"])
    (row,) = rows(read(made(marks="pp--", **redone)))
    assert row.score == 1 and row.newer_unfinished


def test_asking_a_model_to_think_that_cannot_makes_no_new_row(read):
    assert len(rows(read(made(), made(think=True)))) == 1


def test_models_without_a_digest_go_by_name(read):
    results = [made(name, info={"digest": None}) for name in "aab"]
    assert [row.result for row in rows(read(*results))] == [results[1].id, results[2].id]


def test_a_revision_replaces_its_original_on_any_board_and_under_any_name(read, store):
    original = made()
    second = revised(original, suite=SuiteInfo("quiz", "hash2", 4))
    read(original, second)
    store.path(original.id).rename(store.path("z from Ann (1)"))
    store.path(second.id).rename(store.path("fixed"))
    standings = read()
    [row] = rows(standings)
    assert (standings.boards[0].hash, row.result) == ("hash2", "fixed")
    links = [node[1] for node in elements(standings_view(standings)) if node[0] == "a"]
    assert [(link["href"], link.get("data-only")) for link in links] == [
        ("#/harness/fixed", None),
        ("#/harness/z%20from%20Ann%20%281%29", None),
        ("/api/harness/fixed", "page"),
    ]
    assert "1. fixed · " in text(standings)
    assert "original: z from Ann (1)" in text(standings)


def test_a_revision_is_as_old_as_its_answers(read):
    old, new = made(), made()
    assert [row.result for row in rows(read(old, new, revised(old)))] == [new.id]


def test_an_original_finished_later_outlives_its_revision(read):
    begun = made(marks="pp--")
    finished = made(marks="pppf", id=begun.id, created=begun.created)
    [row] = rows(read(finished, revised(begun)))
    assert (row.result, row.score) == (begun.id, 0.75)


@pytest.mark.parametrize("marks", ["p---", "puuu"])
def test_an_unfinished_row_is_not_ranked_and_replaces_nothing(read, marks):
    whole, lucky, retry = made("a", "pfff"), made("b", marks), made("a", marks)
    a, b = rows(read(whole, lucky, retry))
    assert (a.result, a.rank, a.newer_unfinished) == (whole.id, [1, 1], retry.id)
    assert (b.score, b.unscored, b.rank, b.group) == (1, 3, None, "Not ranked: unfinished")


def test_only_a_clear_gap_makes_a_rank(read):
    scores = {"a": 38, "b": 36, "c": 10}
    standings = read(*(made(name, "p" * n + "f" * (40 - n)) for name, n in scores.items()))
    assert [row.rank for row in rows(standings)] == [[1, 2], [1, 2], [3, 3]]
    assert rows(standings)[2].interval == [0.142, 0.402]
    assert "cannot tell" not in text(standings)


def test_nothing_wins_because_its_rival_was_cut_off(read):
    standings = read(made("a", "p" * 38 + "ff"), made("b", "p" * 10 + "c" * 30))
    assert [row.rank for row in rows(standings)] == [[1, 2], [1, 2]]
    assert "cannot tell them apart" in text(standings)


def test_speed_is_all_tokens_over_all_time(read):
    result = made(marks="pp", speed=100)
    result.runs["1"] = made(speed=10).runs["1"]
    assert rows(read(result))[0].tokens_per_s == pytest.approx(200 / 11)


def test_a_time_spent_waiting_is_marked(read):
    assert "waited" not in text(read(made()))
    assert "waited" in text(read(made(timing={"waited_s": 1.5})))


def test_costs_are_sorted_above_the_floor_and_within_one_way_of_timing(read):
    standings = read(
        made("best", "pppp", 10),
        made("cheap", "pppf", 100),
        made("poor", "pfff", 900),
        made("clocked", "pppp", 500, timing={"rate_by_clock": True}),
        made("shared", "pppp", 700, parallel=4),
        price_per_hour=0.36,
        score_floor=0.75,
        hosted_price_per_call=0.002,
    )
    assert [(row.name, row.cost_per_million_tokens, row.group) for row in rows(standings)] == [
        ("cheap", pytest.approx(1), "Cheapest first, timed by the server"),
        ("best", pytest.approx(10), "Cheapest first, timed by the server"),
        ("clocked", pytest.approx(0.2), "Cheapest first, timed by our clock"),
        ("shared", None, "Cost unknown"),
        ("poor", pytest.approx(1 / 9), "Below the floor of 75%"),
    ]
    assert {row.hosted_cost_estimate for row in rows(standings)} == {0.008}
    assert all(words in text(standings) for words in ("(estimate)", "contended", "spans the floor"))
    assert {(r.cost_per_million_tokens, r.hosted_cost_estimate) for r in rows(read())} == {
        (None, None)
    }


def test_speed_boards(read):
    results = [
        timed("fast", [50, 51, 52, 53, 54]),
        timed("close", [48, 49, 50, 51, 52]),
        timed("slow", [5, 9, 10, 11, 15]),
        timed("fast", [20] * 5, size=4096),
        timed("clocked", [90] * 5, by_clock=True),
        timed("stopped", [99]),
        timed("fast", [70, 71], protocol=Protocol(samples=2)),
    ]
    standings = read(made(), *results, suite="speed")
    brief, usual = standings.speed_boards
    assert not standings.boards
    assert [(row.tokens_per_s, row.rank) for row in brief.rows] == [(70.5, None)]
    assert [(row.name, row.rank, row.noisy) for row in usual.rows] == [
        ("fast", [1, 2], False),
        ("close", [1, 2], False),
        ("slow", [3, 3], True),
        ("clocked", [1, 1], False),
        ("fast", [1, 1], False),
        ("stopped", None, False),
    ]
    assert "Prompts of 256 tokens, timed by our clock" in text(standings)
    assert [line["board"] for line in lines(standings)] == ["1"] + ["2"] * 6


def test_a_remote_server_never_has_hardware(read):
    standings = read(made(server=replace(HERE, local=False, url="http://box.invalid:8000")))
    assert "remote server http://box.invalid:8000, hardware unknown" in text(standings)
    assert "M2" not in dumps(standings)


@pytest.mark.parametrize(
    ("size", "tier"),
    [
        ("134.52M", "Micro"),
        ("1.2B", "Micro"),
        ("1.7B", "Small"),
        ("5.4B", "Small"),
        ("9B", "Medium"),
        ("12.2B", "Large"),
        ("27B", "XL"),
        ("56B", "Flagship"),
        ("1T", "Flagship"),
        ("0B", None),
        ("8x7B", None),
        (None, None),
    ],
)
def test_tiers(size, tier):
    assert tier_of([ModelInfo("named:7b", parameter_size=size)]) == tier


def test_a_team_is_as_big_as_its_largest_member():
    known = [ModelInfo("a", parameter_count=8 * 10**9), ModelInfo("b", parameter_size="1B")]
    assert (tier_of(known), tier_of([*known, ModelInfo("c")])) == ("Medium", None)


def test_a_tier_filters_without_changing_ranks(read):
    read(made("a", "p" * 30), made("b", "f" * 30, info={"parameter_size": "3B"}))
    assert [(row.name, row.rank) for row in rows(read(tier="small"))] == [("b", [2, 2])]
    assert [row.name for row in rows(read(tier="unknown"))] == ["a"]
    assert text(read(tier="xl")) == "No row is in the XL tier."
    assert text(read(suite="quizz")).endswith("There are results for quiz.")


def test_files_come_and_go_and_are_read_once(read, store, monkeypatch):
    assert text(read()).startswith("No results yet.")
    first, second = made("a"), made("b")
    read(first)
    opened, real = [], store.open
    monkeypatch.setattr(store, "open", lambda name: opened.append(name) or real(name))
    assert len(rows(read(second))) == 2
    store.path(first.id).unlink()
    assert [row.name for row in rows(read())] == ["b"]
    assert opened == [second.id]


def test_bad_files_are_named_and_hide_nothing(read, store):
    read(made(), made(chain=[], id="seatless"), made(info={"parameter_count": 10**400}, id="huge"))
    store.path("torn").write_text('{"version": 1, "su')
    (store.folder / "Ann's.json").write_text("{}")
    standings = read()
    files = ["Ann's.json", "huge.json", "seatless.json", "torn.json"]
    assert [each.file for each in standings.damaged] == files
    assert all(file in text(standings) for file in files)
    assert len(rows(standings)) == 1


def test_impossible_figures_are_not_believed(read):
    result = made(marks="pf", speed=1e300)
    result.scores += [result.scores[0]] * 9
    [row] = rows(read(result, price_per_hour=1))
    assert (row.score, row.scored, row.tokens_per_s) == (0.5, 2, None)


def test_a_strangers_text_stays_text(read):
    nasty = "=1+1\x1b[2J<img src=x>\ud800"
    server = replace(HERE, version=nasty, machine=Machine(cpu=nasty))
    suite = SuiteInfo(nasty, nasty, 4)
    standings = read(made(nasty, server=server, suite=suite, author=nasty, rule=nasty))
    for tag, attributes, *_ in elements(standings_view(standings)):
        assert tag in TAGS - {"img"}
        assert all(name in ATTRIBUTES or name.startswith(ATTRIBUTE_PREFIXES) for name in attributes)
        assert "=1+1" not in str(attributes)
    assert b"\x1b" not in (text(standings) + standings_csv(standings)).encode()
    [line] = lines(standings)
    assert {line[name][:2] for name in ("suite", "name", "machine", "author", "rule")} == {"'="}


def test_routes(read, store):
    read(made())
    [route] = leaderboard_routes(store)

    def get(**query):
        return route.handler(Request(query, None, b""))

    [row] = json.loads(get(price_per_hour="0.18").body)["boards"][0]["rows"]
    assert (row["score"], row["cost_per_million_tokens"]) == (0.5, pytest.approx(1))
    shown = list(map(page_view, standings_view(read())))
    assert json.loads(get(format="view").body) == {"view": shown}
    assert get(format="csv").body.decode() == standings_csv(read())
    [line] = lines(read())
    assert (line["interval_low"], line["tokens_per_s"], line["tier"]) == ("0.15", "50.0", "")
    for query, words in [
        ({"format": "xml"}, "json, csv or view"),
        ({"teir": "xl"}, "Did you mean tier"),
        ({"tier": "huge"}, "Choose from micro"),
        ({"price_per_hour": "nan"}, "price per hour"),
        ({"hosted_price_per_call": "-1"}, "hosted price"),
        ({"score_floor": "101"}, "not '101'"),
    ]:
        with pytest.raises(InputError, match=words):
            get(**query)
    with pytest.raises(InputError, match="score floor"):
        Query(score_floor=80)


@pytest.mark.parametrize("floor", ["0.8", "80", "80%"])
def test_flags(floor, capsys):
    typed = f"quiz --tier xl --price-per-hour 2 --score-floor {floor} --hosted-price 0.01"
    leaderboard = program(harness.main, capsys, "--leaderboard", "--json")
    assert Query(**leaderboard(*typed.split()).json["query"]) == Query("quiz", "XL", 2, 0.8, 0.01)
    assert Query(**leaderboard().json["query"]) == Query()
