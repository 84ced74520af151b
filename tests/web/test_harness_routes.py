import json
import threading
from urllib.parse import quote

import pytest

from local_llm_bench.base.nodes import text_of
from tests.support.fake_ollama import Reply
from tests.support.programs import runs_folder, serving, until

CHAIN = [{"model": "tiny:1b"}, {"model": "mid:3b"}]
TABLE = b"Question;Answer\r\nWhat is 2+2?;4\r\nWhat is 3+3?;6\r\n"


@pytest.fixture
def web(fake):
    fake.reply = lambda body: "It is 4."
    with serving(fake.url) as client:
        yield client


def start(web, **order):
    suite = web.post("/api/suites?name=sums.csv", TABLE).json["id"]
    answer = web.post("/api/harness", {"suite": suite, "chain": CHAIN, **order})
    assert answer.status == 200, answer.body
    return f"/api/harness/{answer.json['id']}"


def test_an_uploaded_suite_is_scored_listed_opened_and_exported(web):
    path = start(web)
    result = web.finished(path)
    assert [line["passed"] for line in result["summary"]] == [1, 1]
    (entry,) = web.get("/api/harness").json["results"]
    assert "best guess" in entry["headline"] and not entry["resumable"]
    wrong = result["scores"][1]
    cell = text_of(web.get(f"{path}/cell?case={wrong['case']}&setup=tiny:1b").json["view"])
    assert wrong["reason"] in cell and "What is 3+3?" in cell and "It is 4." in cell
    assert web.get(f"{path}/cell?case=none&setup=tiny:1b").status == 404
    assert web.get(f"{path}/scores.csv").body.count(b"\r\n") == 5
    markdown = web.get(f"{path}/report.md").body.decode()
    assert markdown.index("best guess") < markdown.index("Scores") < markdown.index("It is 4.")
    assert web.post(f"{path}/rescore").json["id"] != result["id"]


def test_a_stopped_result_is_kept_and_resumes(web, fake):
    hold = threading.Event()
    fake.reply = lambda body: Reply("It is 4.", hold=hold)
    path = start(web)
    until(lambda: fake.chats)
    assert web.post(f"{path}/resume").status == 409
    web.post(f"{path}/stop")
    hold.set()
    stopped = web.finished(path)
    assert (stopped["status"], len(stopped["scores"])) == ("interrupted", 1)
    web.post(f"{path}/resume")
    assert (web.finished(path)["status"], len(fake.chats)) == ("done", 4)


def test_an_upload_is_checked_and_never_replaces_another(web):
    bad = web.post(
        "/api/suites?name=a.json", b'{"cases": [{"prompt": "x", "expect": {"nmber": 1}}]}'
    )
    assert bad.status == 400 and "number" in bad.json["error"]
    bodies = [TABLE, TABLE, TABLE + b"What is 4+4?;8\r\n"]
    ids = [web.post("/api/suites?name=../../sums.csv", body).json["id"] for body in bodies]
    assert ids == ["own/sums.csv", "own/sums.csv", "own/sums (2).csv"]
    assert len(list((runs_folder() / "suites").iterdir())) == 2


def test_an_upload_shows_how_it_was_read_whatever_its_name(web):
    suite = web.post(f"/api/suites?name={quote('表' * 200)}.csv", TABLE).json
    assert suite["id"].endswith("表.csv") and suite["checks"] == {"number": 2}
    assert suite["preview"][1] == {"id": "2", "prompt": "What is 3+3?", "check": "number: 6"}


def test_a_result_that_was_edited_gets_a_message(web):
    result = web.finished(path := start(web, mode="orchestrator"))
    for run in result["runs"].values():
        run["notes"]["subtasks"] = ["x"]
    (runs_folder() / "harness" / f"{result['id']}.json").write_text(json.dumps(result))
    answer = web.get(f"{path}/cell?case=1&setup={quote(result['setups'][0]['name'])}")
    assert answer.status == 400 and "edited by hand" in answer.json["error"]


def test_the_page_cannot_name_a_file_as_a_suite(web, tmp_path):
    (tmp_path / "private.csv").write_bytes(TABLE)
    assert web.post("/api/harness", {"suite": str(tmp_path / "private.csv")}).status == 404


def test_a_prompt_and_its_right_answer_become_a_case(web):
    added = web.post("/api/suites/mine/cases", {"prompt": "What is 2+2?", "expected": "4"}).json
    assert added["case"]["expect"] == {"number": 4}
    result_id = web.post("/api/harness", {"suite": added["suite"], "chain": CHAIN}).json["id"]
    assert web.finished(f"/api/harness/{result_id}")["summary"][0]["passed"] == 1
