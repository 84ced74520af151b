import copy
import signal
import socket
import threading

import pytest

import server
from local_llm_bench.base.nodes import text_of
from local_llm_bench.record import Run
from local_llm_bench.records.index import FILE_NAME
from local_llm_bench.records.store import Store
from tests.support.fake_ollama import Reply
from tests.support.programs import Client, program, runs_folder, serving, spawn, until

TWO = [{"model": "tiny:1b", "temperature": 0.5}, {"model": "mid:3b", "temperature": "default"}]


@pytest.fixture
def web(fake):
    with serving(fake.url) as client:
        yield client


@pytest.fixture
def hold(fake):
    """Every reply pauses after its first word until this is set."""
    event = threading.Event()
    fake.reply = lambda body: Reply("first second", hold=event)
    return event


def start(web, prompt="Hi", **order):
    answer = web.post("/api/runs", {"mode": "blind", "prompt": prompt, "chain": TWO, **order})
    assert answer.status == 200, answer.body
    return f"/api/runs/{answer.json['id']}"


def patched(messages):
    """The tree that a page has after these messages."""
    root = ["", {}, None]
    for message in messages:
        for path, node in message["changes"]:
            *steps, last = [0, *path]
            parent = root
            for step in steps:
                parent = parent[2 + step]
            parent[2 + last] = copy.deepcopy(node)
    return root[2]


def test_a_run_streams_is_saved_and_reopens_the_same(web, fake):
    fake.reply = lambda body: Reply("a **bold** word or two more", delay=0.06)
    path = start(web)
    live, reopened = web.events(path), web.events(path)
    assert len(live) > 2 and [message["ended"] for message in reopened] == [True]
    assert patched(live) == patched(reopened)
    run = web.get(path).json
    assert [seat["temperature"] for seat in run["chain"]] == [0.5, 0.8]
    assert [entry["id"] for entry in web.get("/api/runs").json["runs"]] == [run["id"]]
    assert {file.name for file in runs_folder().iterdir()} - {FILE_NAME} == {f"{run['id']}.json"}
    assert b"<strong>bold</strong>" in web.get(f"{path}/report.html").body
    assert b"**bold**" in web.get(f"{path}/report.md").body


def test_a_dropped_connection_leaves_the_run_going(web, fake, hold):
    path = start(web)
    web.open("GET", f"{path}/events").close()
    until(lambda: fake.chats)
    hold.set()
    assert text_of(patched(web.events(path))).count("first second") >= 2


def test_a_browser_that_has_seen_the_end_is_told_to_stop_reconnecting(web):
    path = start(web)
    ids = [line for line in web.get(f"{path}/events").body.split(b"\n") if line[:3] == b"id:"]
    assert web.get(f"{path}/events", Last_Event_ID=ids[-1][4:].decode()).status == 204


@pytest.mark.parametrize(("presses", "finish"), [(1, "answered"), (2, "stopped")])
def test_stop_ends_the_run_unsaved(web, fake, hold, presses, finish):
    path = start(web)
    until(lambda: fake.chats)
    for _ in range(presses):
        web.post(f"{path}/stop")
    if presses == 1:
        hold.set()
    run = web.finished(path)
    assert (run["status"], [call["finish"] for call in run["calls"]]) == ("stopped", [finish])
    assert web.get("/api/runs").json["runs"] == list(runs_folder().iterdir()) == []


def test_runs_queue_and_a_queued_one_can_be_stopped(web, fake, hold):
    first, second, third = (start(web, prompt) for prompt in "ABC")
    web.post(f"{second}/stop")
    assert web.finished(second)["calls"] == []
    hold.set()
    assert [web.finished(path)["status"] for path in (first, third)] == ["done", "done"]
    assert [chat["messages"][0]["content"] for chat in fake.chats] == list("AACC")


def test_a_reply_goes_on_with_one_model_and_is_saved(web, fake):
    path = start(web)
    web.events(path)
    for text in ("Why?", "Sure?"):
        assert web.post(f"{path}/reply", {"seat": "mid:3b", "text": text}).status == 200
        web.events(path)
    said = [message["content"] for message in fake.chats[-1]["messages"]]
    assert said == ["Hi", "Hello from the fake.", "Why?", "Hello from the fake.", "Sure?"]
    assert fake.loads == ["tiny:1b", "mid:3b"]
    saved = Store(Run, runs_folder()).open(path.rpartition("/")[2])
    assert [call.step for call in saved.calls] == ["answer", "answer", "reply/1", "reply/2"]
    assert (saved.status, len(saved.answers)) == ("done", 2)


def saved(path):
    return Store(Run, runs_folder()).open(path.rpartition("/")[2])


def chat_that_is_going_on(web, fake):
    """One round is done. Of the next, one message has finished and one is under way."""
    path = start(web, mode="groupchat", settings={"rounds": 1})
    web.events(path)
    fake.reply = lambda body: Reply("a b", hold=body["model"] == "mid:3b" and threading.Event())
    web.post(f"{path}/reply", {"text": "And?", "rounds": 2})
    until(lambda: len(fake.chats) == 4)
    return path


def test_a_stopped_reply_keeps_what_had_finished_and_says_so(web, fake):
    path = chat_that_is_going_on(web, fake)
    assert web.post(f"{path}/reply", {"text": "And?"}).status == 409
    assert web.post(f"{path}/delete").status == 409
    web.post(f"{path}/stop")
    web.post(f"{path}/stop")
    assert patched(web.events(path))[1]["data-caveat"] == "the reply was stopped"
    run = saved(path)
    assert (run.status, [c.finish for c in run.calls]) == ("done", ["answered"] * 3 + ["stopped"])

    fake.reply = lambda body: "Yes."
    web.post(f"{path}/reply", {"text": ""})
    assert "data-caveat" not in patched(web.events(path))[1]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_a_server_that_is_killed_during_a_reply_leaves_the_run_done(fake, sent):
    with spawn("server.py", "--port", "0", "--host", fake.url) as process:
        path = chat_that_is_going_on(
            Client(int(process.stdout.readline().rpartition(":")[2])), fake
        )
        process.send_signal(sent)
        process.communicate()
    assert (saved(path).status, saved(path).calls[2].text) == ("done", "a b")


def test_a_reply_keeps_a_stopped_run(web, fake, hold):
    path = start(web)
    until(lambda: fake.chats)
    web.post(f"{path}/stop")
    hold.set()
    assert web.events(path)[-1]["unsaved"]
    web.post(f"{path}/reply", {"seat": "tiny:1b", "text": "Why?"})
    assert not web.events(path)[-1]["unsaved"]
    run = saved(path)
    assert (run.status, [call.step for call in run.calls]) == ("stopped", ["answer", "reply/1"])


def test_the_done_table_compares_first_answers(web, fake):
    def table():
        lines = web.get(f"{path}/report.md").body.decode().split("\n")
        return [line for line in lines if line.startswith("| ")][:4]

    web.events(path := start(web))
    before = table()
    for fake.reply in (lambda body: "More words", lambda body: Reply(status=400, error="no")):
        web.post(f"{path}/reply", {"seat": "mid:3b", "text": "Why?"})
        view = patched(web.events(path))
    assert [call.finish for call in saved(path).calls[2:]] == ["answered", "failed"]
    assert "mid:3b" in before[3] and table() == before and "data-caveat" not in view[1]


def test_a_deleted_run_comes_back_whole_and_replaces_nothing(web):
    before = web.finished(path := start(web))
    assert web.post(f"{path}/delete").status == 200
    assert web.get(path).status == web.post(f"{path}/delete").status == 404
    assert web.get("/api/runs").json["runs"] == []
    other = runs_folder() / f"{before['id']}.json"
    other.write_text("another file")
    assert web.post(f"{path}/restore").status == 400
    other.unlink()
    assert web.post(f"{path}/restore").status == 200
    assert web.get(path).json == before


def test_a_reply_to_a_model_that_has_changed_is_refused(web, fake):
    path = start(web)
    web.events(path)
    fake.models[1].digest = "f" * 64
    answer = web.post(f"{path}/reply", {"seat": "mid:3b", "text": "Why?"})
    assert answer.status == 400 and "has changed" in answer.json["error"]


def test_previous_runs_are_paged_filtered_and_searched(web):
    for prompt, mode in [("Apples", "blind"), ("Pears", "debate"), ("Red apples", "blind")]:
        web.events(start(web, prompt, mode=mode))
    (runs_folder() / "torn.json").write_text("{")

    def prompts(query):
        return [entry["prompt"] for entry in web.get(f"/api/runs?{query}").json["runs"]]

    assert prompts("") == ["Red apples", "Pears", "Apples"]
    assert prompts("offset=1&limit=1") == prompts("mode=roundtable") == ["Pears"]
    assert prompts("q=APPLES+red") == ["Red apples"]
    assert web.get("/api/runs").json["damaged"][0]["file"] == "torn.json"
    assert web.get("/api/runs?limit=x").status == 400


def test_models_say_where_they_cannot_take_part_and_can_be_unloaded(web):
    web.events(start(web))
    listed = web.get("/api/models").json
    why = {model["name"]: model["unsuited"] for model in listed["models"]}
    assert why["tiny:1b"]["blind"] == {"answerer": None}
    assert "cannot see images" in str(why["tiny:1b"]["vision"])
    assert "embedding" in why["embed:1"]["blind"]["answerer"]
    assert listed["default_chains"]["orchestrator"] == ["big:8b", "tiny:1b"]
    assert [entry["model"] for entry in listed["loaded"]] == ["tiny:1b", "mid:3b"]
    assert web.post("/api/models/unload").json["loaded"] == []


def test_without_ollama_the_page_opens_and_says_what_is_missing(closed_url):
    with serving(closed_url) as web:
        assert web.get("/").status == web.get("/api/runs").status == 200
        assert closed_url in web.get("/api/models").json["errors"][0]
        assert web.post("/api/runs", {"prompt": "Hi", "chain": TWO}).status == 503


def test_an_unwritable_folder_still_gives_the_answers(web):
    runs_folder().write_text("not a folder")
    last = web.events(start(web))
    assert "Hello from the fake." in text_of(patched(last))
    assert "not saved" in last[-1]["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "localhost.evil.example"},
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_other_sites_are_refused(web, fake, headers):
    assert web.post("/api/runs", {"prompt": "Hi", "chain": TWO}, **headers).status == 403
    assert web.get("/api/runs", **headers).status == 403
    assert not fake.seen


def test_a_new_tab_that_webkit_calls_cross_site_is_known_by_its_referrer(web):
    own = f"http://127.0.0.1:{web.port}"

    def status(method, referrer):
        return web.send(method, "/api/runs", Sec_Fetch_Site="cross-site", Referer=referrer).status

    assert (status("GET", f"{own}/"), status("POST", f"{own}/")) == (200, 403)
    others = (f"{own}0/", f"{own}@other.example/", f"http://other.example/{own}/", "")
    assert {status("GET", referrer) for referrer in others} == {403}


@pytest.mark.parametrize(
    "path",
    [
        "/server.py",
        "/static/../server.py",
        "/static/..%2fserver.py",
        "/static/%00",
        "/api/runs/..%2f..%2fpyproject",
        "/api/runs/absent/events",
        "/api/images/..%2f..%2fserver.py",
    ],
)
def test_nothing_is_served_from_outside_its_folders(web, path):
    assert web.get(path).status == 404


def test_the_policy_allows_nothing_inline_and_nothing_from_elsewhere(web):
    for path in ("/", f"{start(web)}/report.html"):
        policy = web.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy
        assert not any(word in policy for word in ("unsafe", "http", "*"))


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"{", 400, "not valid JSON"),
        (b"\xff\xfe\xfd", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "nested too deeply"),
        (b'{"prompt": "Hi", "temperature": NaN}', 400, "NaN"),
        (b" " * (9 << 20), 413, "larger than 8 MB"),
        ([], 400, "should be an object"),
        ({"prompt": 4}, 400, "prompt should be text"),
        ({"prompt": " "}, 400, "empty"),
        ({"prompt": "Hi", "chain": []}, 400, "1 to 32"),
        ({"prompt": "Hi", "chain": [{}]}, 400, "chain[0].model is missing"),
        ({"prompt": "Hi", "chain": [{"model": "tiny:1b", "temperature": True}]}, 400, "0 to 2"),
        ({"prompt": "Hi", "chain": [{"model": "tony:1b"}]}, 400, "tiny:1b"),
        ({"prompt": "Hi", "mode": "duel"}, 400, "no mode"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body_gets_a_clear_4xx(web, body, status, words):
    answer = web.post("/api/runs", body)
    assert answer.status == status and words in answer.json["error"]


def test_a_port_in_use_is_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = program(server.main, capsys)("--port", taken.getsockname()[1])
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "in use" in ran.err and "--port" in ran.err


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_a_server_that_is_killed_loses_no_finished_call(fake, sent):
    fake.reply = lambda body: Reply("a b", hold=body["model"] == "mid:3b" and threading.Event())
    with spawn("server.py", "--port", "0", "--host", fake.url) as process:
        path = start(Client(int(process.stdout.readline().rpartition(":")[2])))
        until(lambda: len(fake.chats) == 2)
        process.send_signal(sent)
        assert "Traceback" not in process.communicate()[1]
    with serving(fake.url) as web:
        run = web.get(path).json
    assert (run["status"], run["calls"][0]["text"]) == ("interrupted", "a b")


def test_a_reply_leaves_an_interrupted_run_interrupted(web):
    run_id = web.finished(path := start(web))["id"]
    store = Store(Run, runs_folder())
    run = store.open(run_id)
    run.interrupt()
    store.save(run)
    web.post(f"{path}/reply", {"seat": "mid:3b", "text": "Why?"})
    after = web.finished(path)
    assert (after["status"], len(after["calls"])) == ("interrupted", 3)


def test_a_run_whose_notes_were_edited_gets_a_message(web):
    run_id = web.finished(path := start(web, mode="orchestrator"))["id"]
    store = Store(Run, runs_folder())
    run = store.open(run_id)
    run.notes["subtasks"] = ["x"]
    store.save(run)
    assert "edited by hand" in web.events(path)[-1]["error"]
    assert web.get(f"{path}/report.html").status == 400
