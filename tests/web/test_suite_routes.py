"""Uploads: settling how a sheet is read, adding its photos, and putting a suite right."""

import io
from urllib.parse import quote

import pytest
from PIL import Image

from local_llm_bench.suites import load_suite
from tests.support.programs import runs_folder, serving

CHAIN = [{"model": "tiny:1b"}]
CITIES = b"country,capital,system\nPeru,Lima,Be brief.\nChad,N'Djamena,Be brief.\n"
ASK = {"template": "Name the capital of {country}.", "expected": ["capital"]}
SUMS = b"prompt,expected\nWhat is 2+2?,%d\n"
CASES = "/api/suites/mine/cases"


@pytest.fixture
def web(fake):
    fake.reply = lambda body: "4"
    with serving(fake.url) as client:
        yield client


def upload(web, data, name="a.csv"):
    return web.post(f"/api/suites?name={quote(name)}&replace=1&unfinished=1", data)


def choose(web, choices, name="a.csv"):
    return web.post(f"/api/suites/own%2F{name}/choices", choices).json


def add_photo(web, name, colour="red"):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(picture, "JPEG")
    return web.post(f"/api/suites/own%2Fa.csv/files?name={quote(name)}", picture.getvalue())


def listed(web, name="a.csv"):
    return next(s for s in web.get("/api/suites").json["suites"] if s["id"] == f"own/{name}")


def run(web, **order):
    answer = web.post("/api/harness", {"suite": "own/a.csv", "chain": CHAIN, **order})
    assert answer.status == 200, answer.body
    return web.finished(f"/api/harness/{answer.json['id']}")


def test_a_refused_sheet_is_kept_only_when_asked_and_then_settled(web, fake):
    assert web.post("/api/suites?name=a.csv", CITIES).status == 400
    assert not (runs_folder() / "suites").exists()
    entry = upload(web, CITIES).json
    assert "Tick it under Expected" in entry["error"]
    assert entry["columns"][:2] == [
        {"name": "country", "first": "Peru"},
        {"name": "capital", "first": "Lima"},
    ]
    entry = choose(web, ASK)
    assert [column["use"] for column in entry["columns"]] == ["prompt", "expected", "rule"]
    with serving(fake.url) as restarted:
        assert listed(restarted) == entry
        result = run(restarted)
    assert {key: result["options"][key] for key in ASK} == ASK
    shown = [[each["system"], each["prompt"]] for each in entry["prompts"]]
    assert [[message["content"] for message in chat["messages"]] for chat in fake.chats] == shown


def test_a_requests_own_choice_outranks_the_remembered_one(web):
    upload(web, CITIES)
    choose(web, ASK)
    (case, _) = run(web, template="{country}?")["cases"]
    assert (case["prompt"], case["expect"]) == ("Peru?", {"contains": "Lima"})


@pytest.mark.parametrize(
    ("data", "choices"),
    [
        (CITIES, {}),
        (CITIES, {"expected": ["zzz"]}),
        (CITIES, {"template": "{contry}", "expected": ["capital"]}),
        (b"prompt,answer,target\nWhy?,a,b\n", {}),
        (b"stem,query,answer\nWhy?,How?,b\n", {}),
        (b"id,answer\nx,b\ny,c\n", {}),
        (b"text,answer\nA long day,tired\nA short night,sleepy\n", {}),
    ],
)
def test_a_refusal_names_no_flag_and_keeps_the_columns(web, data, choices):
    upload(web, data)
    entry = choose(web, choices)
    assert "--" not in entry["error"]
    assert ",".join(column["name"] for column in entry["columns"]).encode() == data.split()[0]


@pytest.mark.parametrize("data", [b"", b'prompt,expected\n"Why,1\n'])
def test_a_file_that_no_choice_could_mend_replaces_nothing(web, data):
    upload(web, SUMS % 4)
    assert upload(web, data).status == 400
    assert (runs_folder() / "suites" / "a.csv").read_bytes() == SUMS % 4


def test_a_corrected_upload_is_what_rescore_reads_and_can_be_undone(web):
    assert upload(web, SUMS % 5).json["replaced"] is None
    result = run(web)
    replaced = upload(web, SUMS % 4).json["replaced"]
    assert (runs_folder() / "suites" / replaced).read_bytes() == SUMS % 5
    revised = web.post(f"/api/harness/{result['id']}/rescore").json["id"]
    (change,) = web.get(f"/api/harness/{revised}").json["changes"]
    assert list(change.values())[3:5] == ["fail", "pass"]
    back = web.post("/api/suites/restore", {"replaced": replaced}).json
    assert back["preview"][0]["check"] == "number: 5"
    assert (runs_folder() / "suites" / back["replaced"]).read_bytes() == SUMS % 4
    assert web.post("/api/suites/restore", {"replaced": "replaced/../a.csv"}).status == 404


@pytest.mark.parametrize(
    ("written", "uploaded"),
    [
        ("till.jpg", "TILL.JPG"),
        ("scans/till.jpeg", "till.jpg"),
        (r"C:\Users\me\Till 1.jpg", "till_1.jpeg"),
        ("café.jpg", "cafe\u0301.jpg"),
        ("till", "till.jpg"),
    ],
)
def test_a_photo_is_found_as_people_write_its_name(web, written, uploaded):
    entry = upload(web, f"image,total\n{written},4\n".encode()).json
    assert entry["missing"] == [written] and entry["error"] and entry["prompts"]
    assert add_photo(web, uploaded).status == add_photo(web, "spare.jpg").status == 200
    entry = listed(web)
    assert (entry["missing"], entry["unused_files"]) == ([], ["spare.jpg"])
    assert "error" not in entry
    assert list(load_suite(str(runs_folder() / "suites" / "a.csv")).image_files) == [written]


def test_one_photo_never_stands_for_two(web):
    upload(web, b"image,total\njan/1.jpg,4\nfeb/1.jpg,5\n")
    add_photo(web, "1.jpg")
    assert "different names" in listed(web)["error"]
    assert upload(web, b"image,total\n1.jpg,4\n1.png,5\n").json["missing"] == ["1.png"]


def test_a_damaged_photo_and_a_shipped_suite_are_refused(web):
    upload(web, b"image,total\n1.jpg,4\n")
    assert web.post("/api/suites/own%2Fa.csv/files?name=1.jpg", b"text").status == 400
    assert web.post("/api/suites/own%2Fa.csv/files?name=..", b"text").status == 400
    assert web.post("/api/suites/basics/files?name=a.txt", b"text").status == 400
    assert web.post("/api/suites/basics/choices", ASK).status == 400


def test_a_json_suites_attachment_can_be_added(web):
    suite = b'{"cases": [{"prompt": "Who?", "attach": "notes/Call.md", "expect": {"number": 4}}]}'
    assert upload(web, suite, "a.json").json["missing"] == ["notes/Call.md"]
    web.post("/api/suites/own%2Fa.json/files?name=call.md", b"Ada rang.")
    assert "Ada rang." in run(web, suite="own/a.json")["runs"].popitem()[1]["prompt"]


def test_an_added_case_is_warned_of_edited_and_removed(web):
    added = web.post(CASES, {"prompt": "Who?", "expected": "Ada or Grace", "rule": "Hush."}).json
    assert added["warnings"] == upload(web, b"prompt,expected\nWho?,Ada or Grace").json["warnings"]
    assert added["warnings"]
    web.post(CASES, {"prompt": "How many?", "expected": "3"})
    assert web.post(f"{CASES}/who", {"prompt": "Who?", "expected": " "}).status == 400
    assert web.post(f"{CASES}/who", {"prompt": "Who?", "expected": "Ada"}).json["warnings"] == []
    web.post(f"{CASES}/how-many", {"prompt": "How many cats?"})
    cases = web.get(CASES).json["cases"]
    assert [(each["id"], each["prompt"], each["rule"], each["check"]) for each in cases] == [
        ("who", "Who?", "", "contains: Ada"),
        ("how-many", "How many cats?", "", "number: 3"),
    ]
    web.post(f"{CASES}/who/remove")
    assert web.post(f"{CASES}/who/remove").status == 404
    last = web.post(f"{CASES}/how-many/remove").json
    assert not (runs_folder() / "suites" / "mine.json").exists()
    assert web.post("/api/suites/restore", last).json["cases"] == 1
