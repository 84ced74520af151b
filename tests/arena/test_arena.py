"""Pairs, votes, ratings and the judge, from records that the product itself saved."""

import base64
import io
import json
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from PIL import Image

import harness
from local_llm_bench.arena import Arena, judge_arena, ratings_csv, ratings_view
from local_llm_bench.backends.interface import ModelInfo
from local_llm_bench.base.codec import dumps
from local_llm_bench.base.errors import BenchError, InputError
from local_llm_bench.base.nodes import text_of
from local_llm_bench.base.stop import Stop
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Provenance, Run, Seat, new_id
from local_llm_bench.records.case import Artifact
from local_llm_bench.records.store import Store
from local_llm_bench.web.http import WebServer
from local_llm_bench.web.routes.arena import arena_routes
from modes import find_mode
from tests.support.fake_ollama import FakeModel, Reply
from tests.support.programs import Client, asked, caller_for, play, runs_folder

TWO = {"tiny:1b": "good", "mid:3b": "poor"}


@pytest.fixture
def arena():
    return Arena(runs_folder(), "blind")


def save(answers=TWO, prompt="Hi", digests=None, heat=0.0, **changes):
    seats = [Seat(label, label.split(" #")[0], "answerer", heat) for label in answers]
    models = {s.model: ModelInfo(s.model, digest=(digests or {}).get(s.model)) for s in seats}
    run = Run("blind", prompt, seats, id=new_id()[0], status="done", answers=answers)
    run.setup, run.endings = Provenance("0", models=models), dict.fromkeys(answers, "answered")
    return Store(Run, runs_folder()).save(replace(run, **changes))


def score(fake, tmp_path, *flags, pictures=None, images=()):
    """Save a harness result of one case, with an artifact for each row in `pictures`."""
    suite = tmp_path / "suite.json"
    case = {"id": "a", "prompt": "What is 2 + 2?", "expect": {"number": 4}, "images": images}
    suite.write_text(json.dumps({"name": "mine", "cases": [case]}))
    fake.reply = lambda body: f"The answer is {len(body['model'])}."
    assert harness.main([str(suite), "--host", fake.url, "--chain", "tiny:1b,mid:3b", *flags]) == 0
    store = Store(Result, runs_folder() / "harness")
    result = store.open(max(store.folder.glob("*.json")).stem)
    for one in result.scores:
        if one.setup in (pictures or {}):
            one.checks[0].artifacts = [pictures[one.setup]]
    store.save(result)


def screenshot(colour):
    data = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(data, "PNG")
    return Artifact("png", "shot.png", base64.b64encode(data.getvalue()).decode())


def find(nodes, tag):
    for node in nodes:
        if isinstance(node, list):
            yield from [node] if node[0] == tag else find(node[2:], tag)


def sides(offer):
    return [text_of(card[3]) for card in find(offer.view, "article")]


def prefer(arena, text):
    """Vote on every pair, for the side with this text."""
    names = []
    while (offer := arena.offer()).pair:
        names.append(arena.vote(offer.pair, "left" if sides(offer)[0] == text else "right"))
    return names


def rated(arena, board=0):
    return {row.name: row for group in arena.ratings().boards[board].groups for row in group.rows}


def said(arena):
    return " ".join(map(text_of, ratings_view(arena.ratings())))


def judge(fake, name="big:8b", limit=None, stop=None):
    lines, catalog = [], caller_for(fake).catalog
    fake.requests.clear()
    judge_arena(
        runs_folder(), catalog, name, find_mode("blind"), stop or Stop(), limit, lines.append
    )
    return "\n".join(lines)


def for_good(body):
    return "VOTE: A" if "Answer A:\ngood" in asked(body) else "VOTE: B"


def test_with_nothing_saved_it_says_how_to_get_pairs(arena):
    offer = arena.offer()
    assert (offer.pair, offer.left_to_vote) == (None, 0)
    assert "--chain" in text_of(offer.view[0])
    assert "no votes yet" in said(arena)
    assert not runs_folder().exists()


def test_nothing_before_the_vote_gives_a_name_away(arena, fake):
    fake.reply = lambda body: f"I am {body['model']}. " + "Yes. " * len(body["model"])
    run = play(fake, "tiny:1b,mid:3b")
    Store(Run, runs_folder()).save(run)
    sent = dumps(arena.offer())
    assert "[name]" in sent
    assert not [word for word in ("tiny", "mid", run.id, "colour", "tok/s") if word in sent]


def test_sides_are_shuffled_and_the_names_follow_them(arena):
    save()
    offers = [arena.offer() for _ in range(40)]
    assert {tuple(sides(offer)) for offer in offers} == {("good", "poor"), ("poor", "good")}
    assert len({offer.pair for offer in offers}) == 40
    for offer in offers:
        names = arena.vote(offer.pair, "tie")
        assert [TWO[names["left"]], TWO[names["right"]]] == sides(offer)


@pytest.mark.parametrize(
    "changes",
    [
        {"answers": {"a": "one", "a #2": "two"}},
        {"digests": {"tiny:1b": "same", "mid:3b": "same"}},
        {"answers": {"a": "same", "b": "same\n"}},
        {"answers": {"a": "one", "b": " "}},
        {"endings": {"tiny:1b": "answered", "mid:3b": "cut_off"}},
        {"mode": "another"},
    ],
)
def test_what_makes_no_pair(arena, changes):
    save(**changes)
    assert arena.offer().pair is None


def test_answers_meet_across_runs_only_under_the_same_prompt_and_rule(arena):
    save({"a": "one"})
    save({"b": "two"}, rule="Be brief.")
    save({"c": "three"}, prompt="Other")
    assert arena.offer().pair is None
    save({"d": "four"})
    assert sorted(sides(arena.offer())) == ["four", "one"]


def test_a_temperature_or_new_weights_make_another_contestant(arena):
    save({"a": "one"}, digests={"a": "old"})
    save({"a": "two"}, digests={"a": "new"})
    save({"a": "three"}, digests={"a": "new"}, heat=0.7)
    prefer(arena, "one")
    warm, *others = sorted(rated(arena))
    assert warm == "a (temperature 0.7)"
    assert [name[:3] for name in others] == ["a [", "a ["]


def test_an_answer_meets_each_rival_once(arena):
    for n in range(3):
        save({"a": f"a{n}", "b": f"b{n}"})
    save({"a": "a0", "b": "b0"})
    assert arena.offer().left_to_vote == 3
    assert len(prefer(arena, "a0")) == 3
    assert Arena(runs_folder(), "blind").offer().pair is None


def test_the_least_compared_come_first(arena):
    for n in range(4):
        save(prompt=f"Old {n}")
    prefer(arena, "good")
    for n in range(4):
        save({**TWO, "new": "fresh"}, prompt=f"New {n}")
    met = Counter(name for names in prefer(arena, "good")[:4] for name in names.values())
    assert met == {"new": 4, "tiny:1b": 2, "mid:3b": 2}


def test_skipping_goes_round_every_pair(arena):
    for n in range(3):
        save(prompt=f"Prompt {n}")
    offers = [arena.offer("unknown")]
    for _ in range(5):
        offers.append(arena.offer(offers[-1].pair))
    prompts = [text_of(offer.view[0]) for offer in offers]
    assert len(set(prompts)) == 3
    assert prompts[:3] == prompts[3:]


def test_a_team_is_a_contestant_and_a_counted_vote_is_not(arena, fake, tmp_path):
    score(fake, tmp_path, "--mode", "orchestrator")
    save({"other": "Four"}, prompt="What is 2 + 2?")
    prefer(arena, "Four")
    *alone, team = sorted(rated(arena), key=len)
    assert alone == ["other", "mid:3b", "tiny:1b"]
    assert team.endswith(" of lead tiny:1b; worker mid:3b")


def test_pictures_are_shown_only_when_both_sides_have_one(arena, fake, tmp_path):
    score(fake, tmp_path, pictures={"tiny:1b": screenshot("red")})
    assert not list(find(arena.offer().view, "img"))
    drawing = Artifact("svg", "city.svg", "<svg><text>mid:3b</text></svg>")
    score(fake, tmp_path, pictures={"mid:3b": drawing})
    offer = arena.offer()
    png, svg = sorted(image[1]["src"] for image in find(offer.view, "img"))
    assert png == f"data:image/png;base64,{screenshot('red').content}"
    assert base64.b64decode(svg.split(",")[1]) == b"<svg><text>[name]</text></svg>"
    assert offer.left_to_vote == 1


def test_clicks_from_two_tabs_and_two_servers_count_once(arena):
    save()
    other = Arena(runs_folder(), "blind")
    clicks = [(one, one.offer().pair) for one in (arena, arena, other)] * 2
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda click: click[0].vote(click[1], "both_bad"), clicks))
    arena.vote(clicks[0][1], "left")
    assert [(row.votes, row.both_bad) for row in rated(arena).values()] == [(1, 1), (1, 1)]


def test_a_vote_on_a_settled_pair_is_told_which_vote_stands(arena):
    save()
    tabs = {tuple(sides(offer)): offer.pair for offer in (arena.offer() for _ in range(40))}
    first = arena.vote(tabs["good", "poor"], "left")
    second = arena.vote(tabs["poor", "good"], "left")
    assert "earlier" not in first
    assert (second["earlier"], second["right"]) == ("right", "tiny:1b")


def test_the_mask_is_explained_and_lifted_by_the_vote(arena):
    save({"tiny:1b": "I am Qwen.", "mid:3b": "Hello."})
    offer = arena.offer()
    assert "[name] stands for" in text_of(offer.view[-1])
    shown = text_of(arena.vote(offer.pair, "tie")["view"][-1])
    assert "I am Qwen." in shown and "[name]" not in shown
    save(prompt="Another")
    assert "[name]" not in dumps(arena.offer())


def test_votes_outlive_their_runs_and_each_others_damage(arena):
    paths = [save(prompt=f"Prompt {n}") for n in range(5)]
    prefer(arena, "good")
    for path in paths:
        path.unlink()
    cut, newer, copied, *_ = (runs_folder() / "arena").iterdir()
    cut.write_bytes(cut.read_bytes()[:50])
    newer.write_text(newer.read_text().replace('"version": 1', '"version": 99'))
    shutil.copy(copied, copied.with_name("copy.json"))
    assert rated(arena)["tiny:1b"].wins == rated(arena)["mid:3b"].losses == 3
    assert cut.name in said(arena)
    assert "newer Local LLM Bench" in said(arena)


def test_a_leader_is_named_only_once_the_votes_show_one(arena):
    for n in range(12):
        save(prompt=f"Prompt {n}")
        prefer(arena, "good")
        assert ("Too few votes" in said(arena)) == (n < 7)
    assert "tiny:1b is preferred" in said(arena)
    for n in range(9):
        save(prompt=f"More {n}")
    prefer(arena, "poor")
    assert "Too close to tell" in said(arena)


def test_groups_that_never_met_are_said_to_be_apart(arena):
    save()
    save({"=cmd": "good", "y": "poor"}, prompt="Other")
    prefer(arena, "good")
    assert "2 groups have never met" in said(arena)
    (line,) = (line for line in ratings_csv(arena.ratings()).split() if "cmd" in line)
    assert line.endswith(f",'=cmd,{rated(arena)['=cmd'].rating},,,1,1,1,0,0,0")


def test_a_judge_votes_in_both_orders_apart_from_people(arena, fake):
    save(prompt="Short")
    save(prompt="Long " * 3000)
    save(prompt="Third")
    prefer(arena, "poor")
    fake.reply = for_good
    assert "cast 3 votes, and its pick changed with the order in 0." in judge(fake)
    assert (len(fake.chats), fake.loads) == (6, ["big:8b"])
    assert [board.judge for board in arena.ratings().boards] == [None, "big:8b"]
    assert [rated(arena, board)["tiny:1b"].wins for board in (0, 1)] == [0, 3]
    assert "no pair left" in judge(fake)


def test_a_pick_that_changes_with_the_order_is_a_tie(arena, fake):
    save()
    fake.reply = lambda body: "VOTE: A"
    assert "changed with the order in 1." in judge(fake)
    assert rated(arena)["tiny:1b"].ties == 1
    assert "on 1 of 1 pair (100%)" in said(arena)
    assert arena.offer().left_to_vote == 1


@pytest.mark.parametrize("reply", ["Both are nice.", "VOTE: D", Reply("VOTE: B", ending="length")])
def test_one_unreadable_reply_is_no_vote(arena, fake, reply):
    save()
    fake.reply = lambda body: "VOTE: A" if for_good(body) == "VOTE: A" else reply
    assert "1 pair got no vote" in judge(fake)
    assert arena.ratings().boards == []


def test_a_failed_call_is_no_vote_and_spoils_no_other(arena, fake):
    save(prompt="Fine")
    save(prompt="Fatal")
    fake.reply = lambda body: Reply(status=500) if "Fatal" in asked(body) else for_good(body)
    with pytest.raises(BenchError, match="1 pair could not be judged"):
        judge(fake)
    assert arena.ratings().boards[0].votes == 1


def test_a_limit_and_a_stop_keep_the_votes_so_far(arena, fake):
    for n in range(5):
        save(prompt=f"Prompt {n}")
    fake.reply = for_good
    judge(fake, limit=2)
    stop, saved = Stop(), []

    def reply(body):
        saved.append(arena.ratings().boards[0].votes)
        if len(saved) == 3:
            stop.after_this_call()
        return for_good(body)

    fake.reply = reply
    judge(fake, stop=stop)
    assert saved == [2, 2, 3]
    assert arena.ratings().boards[0].votes == 3


def test_a_judge_never_votes_on_itself_under_any_name(fake):
    fake.models.append(FakeModel("alias:1", digest="abc"))
    save(digests={"mid:3b": "abc"}, heat=0.5)
    for name in ("tiny:1b", "alias:1"):
        assert "never judges itself" in judge(fake, name)
        assert not fake.chats


def test_screenshots_go_only_to_a_judge_with_vision(arena, fake, tmp_path):
    red, blue = screenshot("red"), screenshot("blue")
    score(fake, tmp_path, pictures={"tiny:1b": red, "mid:3b": blue})
    assert "need a judge with vision" in judge(fake)
    fake.reply = lambda body: "AB"[body["messages"][0]["images"].index(blue.content)]
    judge(fake, "eyes:2b")
    assert rated(arena)["mid:3b"].wins == 1
    assert not (runs_folder() / "images").exists()


def test_answers_about_a_photo_come_with_it(arena, fake, tmp_path):
    fake.models += [
        FakeModel(name, capabilities=("completion", "vision")) for name in ("a:1", "bb:1")
    ]
    photo = tmp_path / "photo.png"
    photo.write_bytes(base64.b64decode(screenshot("red").content))
    score(fake, tmp_path, "--mode", "vision", "--chain", "a:1,bb:1", images=[photo.name])
    (image,) = find(arena.offer().view, "img")
    assert image[1]["src"].endswith(screenshot("red").content)
    fake.reply = lambda body: "C"
    judge(fake, "eyes:2b", limit=1)
    assert [chat["messages"][0]["images"] for chat in fake.chats] == [
        [screenshot("red").content]
    ] * 2


def test_the_end_of_a_conversation_is_no_answer_to_its_prompt(arena, fake, tmp_path):
    fake.reply = lambda body: f"Arr, {len(body['model'])} fathoms."
    flags = ["--host", fake.url, "--chain", "tiny:1b,mid:3b", "--limit", "1"]
    assert harness.main(["personas", *flags]) == 0
    assert arena.offer().pair is None


def test_no_judge_is_shown_an_svg(fake, tmp_path):
    score(fake, tmp_path, pictures=dict.fromkeys(TWO, Artifact("svg", "a.svg", "<svg/>")))
    assert "cannot be shown an SVG" in judge(fake, "eyes:2b")
    assert not fake.chats


@pytest.mark.parametrize(("name", "limit"), [("embed:1", None), ("nothing", None), ("big:8b", 0)])
def test_a_bad_judge_or_limit_is_refused(fake, name, limit):
    with pytest.raises(InputError):
        judge(fake, name, limit)


@pytest.fixture
def client(arena):
    with WebServer(0) as web:
        web.routes = arena_routes(arena)
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield Client(web.server_port)
        web.shutdown()


def test_voting_over_http(client):
    save()
    offer = client.get("/api/arena/pair").json
    assert list(offer) == ["pair", "left_to_vote", "view"]
    votes = "/api/arena/votes"
    assert client.post(votes, {"pair": offer["pair"], "choice": "both"}).status == 400
    assert client.post(votes, {"choice": "left"}).status == 400
    assert client.post(votes, {"pair": "stale", "choice": "left"}).status == 404
    names = client.post(votes, {"pair": offer["pair"], "choice": "right"}).json
    rows = client.get("/api/arena").json["boards"][0]["groups"][0]["rows"]
    assert [row["name"] for row in rows] == [names["right"], names["left"]]
    assert client.get(f"/api/arena/pair?skip={offer['pair']}").json["pair"] is None
    assert "People's votes" in text_of(client.get("/api/arena?format=view").json["view"][0])
    assert names["left"].encode() in client.get("/api/arena?format=csv").body
    assert client.get("/api/arena?format=xml").status == 400
