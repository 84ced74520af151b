"""Each stated limit, met by the real program under a cap on its memory."""

import gzip
import json

import pytest

from local_llm_bench.base.text_encoding import MAX_BYTES
from local_llm_bench.reading.plain_text import LONGEST_ANSWER
from local_llm_bench.records.photos import MAX_PHOTO
from local_llm_bench.suites.file_kinds import MAX_CASES
from tests.support.fuzzing import capped
from tests.support.programs import spawn

CASE = {"prompt": "What is 17 times 23?", "expect": {"number": 391}}
CAP = 400 << 20


def run(fake, suite, *flags):
    flags = ("--host", fake.url, "--chain", "tiny:1b", "--json", *flags)
    process = spawn("harness.py", suite, *flags, **capped(CAP))
    out, err = process.communicate()
    return process.returncode, out, err


def suite_of(*cases):
    return json.dumps(cases).encode()


PAST = {
    "huge.csv": (None, "more than 64 MB"),
    "bomb.csv.gz": (lambda: gzip.compress(bytes(2**20)) * 4000, "more than 64 MB"),
    "rows.csv": (lambda: b"prompt,expected\n" + b"a,1\n" * 20 * MAX_CASES, "200,000 cases"),
    "lines.jsonl": (lambda: b"1\n" * 20 * MAX_CASES, "200,000 cases"),
    "list.json": (lambda: b"[" + b'"",' * 20 * MAX_CASES + b'""]', "200,000 cases"),
    "deep.json": (lambda: b"[" * 2**20, "more than 64 levels"),
    "attach.json": (lambda: suite_of({**CASE, "attach": "huge.csv"}), "more than 64 MB"),
    "image.json": (lambda: suite_of({**CASE, "images": "large.png"}), "larger than 20 MB"),
}


@pytest.mark.parametrize("name", PAST)
def test_a_suite_past_a_limit_is_refused_in_one_line(name, fake, tmp_path):
    for other, size in {"huge.csv": 64 * MAX_BYTES, "large.png": MAX_PHOTO + 1}.items():
        with (tmp_path / other).open("wb") as file:
            file.truncate(size)  # which takes no room on the disk
    content, cause = PAST[name]
    if content:
        (tmp_path / name).write_bytes(content())
    status, _, err = run(fake, tmp_path / name)
    assert (status, err.count("\n"), fake.chats) == (2, 1, []) and cause in err, err


def test_many_cases_may_share_an_attachment(fake, tmp_path):
    (tmp_path / "notes.txt").write_text("A line of notes.\n" * 6_000)
    (tmp_path / "s.json").write_bytes(suite_of(CASE, *[{**CASE, "attach": "notes.txt"}] * 2_000))
    fake.reply = lambda body: "391"
    status, out, err = run(fake, tmp_path / "s.json", "--limit", "1")
    assert status == 0 and json.loads(out)["scores"][0]["outcome"] == "pass", err


@pytest.mark.parametrize(("share", "outcome"), [(0.9, "pass"), (1.1, "unscored")])
def test_a_long_answer(share, outcome, fake, tmp_path):
    (tmp_path / "s.json").write_bytes(suite_of(CASE))
    words = (f"w{number}".ljust(99, "x") for number in range(int(share * LONGEST_ANSWER / 200)))
    half = " ".join(words)
    fake.reply = lambda body: f"{half}. The answer is 391. {half.upper()}"
    _, out, err = run(fake, tmp_path / "s.json", "--max-tokens", "2000")
    assert json.loads(out)["scores"][0]["outcome"] == outcome, err
