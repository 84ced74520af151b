"""The runs and results that the page offers to a user who has none."""

import shutil

import pytest

from local_llm_bench.base.nodes import text_of
from local_llm_bench.web import examples
from tests.support.programs import runs_folder, serving
from tests.support.samples import picture

LISTS = {"/api/runs": "runs", "/api/harness": "results"}
LABEL = "This is an example"


def test_every_shipped_example_is_offered_and_opens_labelled_without_a_model_server(closed_url):
    with serving(closed_url) as web:
        paths = [f"{base}/{e['id']}" for base in LISTS for e in web.get(base).json["examples"]]
        assert len(paths) == len(list(examples.FOLDER.rglob("*.json"))) > 0
        for path in paths:
            [message] = web.events(path)
            assert (message["status"], message["error"]) == ("done", None)
            assert text_of(message["changes"][0][1]).startswith(LABEL)


@pytest.fixture
def web(fake, tmp_path, monkeypatch):
    """A server whose examples are a run with a photo and a result, both called `one`."""
    monkeypatch.setattr(examples, "FOLDER", tmp_path / "examples")
    fake.reply = lambda body: f"I am {body['model']}."
    with serving(fake.url) as web:
        photo = web.post("/api/images", picture("PNG")).json
        for base, order in zip(LISTS, ({"prompt": "Hi", "images": [photo]}, {"limit": 1})):
            web.events(f"{base}/{web.post(base, order).json['id']}")
    for file in list(runs_folder().rglob("*.json")):
        file.rename(file.with_stem("one"))
    shutil.move(runs_folder(), examples.FOLDER)
    with serving(fake.url) as web:
        yield web


def test_an_example_is_read_in_full_and_never_becomes_the_users(web):
    run, result = (f"{base}/example:one" for base in LISTS)
    for path in (run, result):
        assert all(LABEL.encode() in web.get(f"{path}/report.{e}").body for e in ("html", "md"))
    assert b"data:image/png" in web.get(f"{run}/report.html").body
    assert web.get(f"/api/images/{web.get(run).json['images'][0]['id']}").body == picture("PNG")
    case = web.get(result).json["cases"][0]["id"]
    assert b"I am tiny:1b." in web.get(f"{result}/cell?case={case}&setup=tiny:1b").body

    for path in (f"{run}/reply", f"{result}/resume", f"{result}/rescore"):
        answer = web.post(path)
        assert answer.status == 400 and "can only be read" in answer.json["error"]
    assert web.get("/api/runs/example:harness%2Fone").status == 404
    assert [web.get(base).json["total"] for base in LISTS] == [0, 0]
    assert web.get("/api/leaderboard").json["suites"] == []
    assert web.get("/api/arena/pair").json["pair"] is None
    assert not runs_folder().exists()

    web.events(f"/api/runs/{web.post('/api/runs', {'prompt': 'Mine'}).json['id']}")
    assert [len(web.get(f"{base}?q=absent").json["examples"]) for base in LISTS] == [0, 1]
