import json

import pytest

from local_llm_bench.records import store
from tests.support.fake_ollama import Reply
from tests.support.programs import runs_folder, serving

ORDER = {"suite": "basics", "limit": 2, "chain": [{"model": "tiny:1b"}, {"model": "mid:3b"}]}


@pytest.fixture
def files_read(monkeypatch):
    read, read_record = [], store.read_record
    monkeypatch.setattr(
        store, "read_record", lambda kind, path: read.append(path) or read_record(kind, path)
    )
    return read


def made(web, base, order):
    return web.finished(f"{base}/{web.post(base, order).json['id']}")


def test_after_a_restart_no_file_is_read_for_the_lists_the_leaderboard_or_the_arena(
    fake, files_read
):
    fake.reply = lambda body: f"I am number {len(body['model'])}."
    paths = ["/api/runs?q=number", "/api/harness", "/api/leaderboard", "/api/arena"]

    def everything(web):
        left = web.get("/api/arena/pair").json["left_to_vote"]
        return [left, *(web.get(path).json for path in paths)]

    with serving(fake.url) as web:
        made(web, "/api/runs", {"prompt": "Who?", "chain": ORDER["chain"]})
        made(web, "/api/harness", ORDER)
        pair = web.get("/api/arena/pair").json["pair"]
        web.post("/api/arena/votes", {"pair": pair, "choice": "left"})
        before = everything(web)
    assert before[0] == 2 and before[1]["total"] == 1 and before[3]["boards"] and files_read
    files_read.clear()
    with serving(fake.url) as web:
        assert everything(web) == before and files_read == []


def test_a_cell_does_not_read_the_open_result_again_until_its_file_changes(fake, files_read):
    fake.reply = lambda body: "apples"
    with serving(fake.url) as web:
        result = made(web, "/api/harness", ORDER)
        cell = f"/api/harness/{result['id']}/cell?setup=tiny:1b&case={result['cases'][0]['id']}"
        files_read.clear()
        assert b"apples" in web.get(cell).body and files_read == []
        path = runs_folder() / "harness" / f"{result['id']}.json"
        path.write_text(json.dumps(result).replace("apples", "pears"))
        assert b"pears" in web.get(cell).body
        path.unlink()
        assert web.get(cell).status == 404


def test_a_search_reads_answers_and_takes_only_a_whole_id(fake):
    fake.reply = lambda body: "Try Canberra, of course."
    with serving(fake.url) as web:
        prompt = f"{'Some words. ' * 500} Which capital?"
        run = made(web, "/api/runs", {"prompt": prompt, "chain": [{"model": "tiny:1b"}]})
        words = ["canberra", "CANB+capital", run["id"], run["id"][:4], "sydney"]
        assert [web.get(f"/api/runs?q={q}").json["total"] for q in words] == [1, 1, 1, 0, 0]


def test_redoing_cut_answers_lists_no_model_twice(fake):
    fake.reply = lambda body: Reply("It is", ending="length")
    with serving(fake.url) as web:
        _, second = (made(web, "/api/harness", ORDER)["id"] for _ in range(2))
        web.post(f"/api/harness/{second}/resume", {"max_tokens": 2000})
        assert web.finished(f"/api/harness/{second}")["max_tokens"] == 2000
        (board,) = web.get("/api/leaderboard").json["boards"]
    assert [row["result"] for row in board["rows"]] == [second] * 2


def test_a_result_in_which_nothing_passed_is_listed_without_a_pick(fake):
    fake.reply = lambda body: "No idea."
    with serving(fake.url) as web:
        made(web, "/api/harness", ORDER)
        (entry,) = web.get("/api/harness").json["results"]
    assert (entry["models"], entry["pick"]) == (["tiny:1b", "mid:3b"], None)
