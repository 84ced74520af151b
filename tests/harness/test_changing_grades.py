"""What was concluded from grades follows them when they change: a race's drops, and a baseline."""

import pytest

import harness
from tests.support.doubling import THREE, knowing, saved, sheet
from tests.support.programs import program, serving


@pytest.fixture
def score(fake, capsys):
    fake.reply = knowing(tiny=0, mid=7, big=10)
    return program(harness.main, capsys, "--host", fake.url)


def with_wrong_keys(folder, rows, every=1):
    """Their key is 0, which is what a model says when it does not know."""
    lines = (f"What is twice {n}?,{2 * n * bool(n % every)}\n" for n in range(1, rows + 1))
    path = folder / "doubling.csv"
    path.write_text("question,answer\n" + "".join(lines))
    return path


def test_a_setup_that_dropped_out_on_wrong_keys_is_back_in(score, tmp_path, fake):
    first = score(with_wrong_keys(tmp_path, 100), *THREE, "--race", "--json").json
    assert first["recommendation"]["use"] == "tiny:1b"
    file = sheet(tmp_path, 100)
    ran = score("--rescore", first["id"], "--json")
    assert ran.json["recommendation"]["use"] == "big:8b"
    assert "tiny:1b" in [drop["setup"] for drop in ran.json["race"]["dropped"]]
    resumed = score("--resume", ran.json["id"], "--json").json
    assert resumed["race"] == score(file, *THREE, "--race", "--json").json["race"]


def test_another_aim_brings_back_a_setup_that_it_would_have_kept(score, tmp_path, fake):
    fake.reply = knowing(tiny=5, mid=10, big=10)
    raced = score(sheet(tmp_path, 300), *THREE, "--race", "--margin", "5%", "--json").json
    assert raced["race"]["ended"] == "one_left" and len(raced["race"]["looks"]) > 1
    ran = score("--show", saved(), "--margin", "0", "--json")
    assert [drop["setup"] for drop in ran.json["race"]["dropped"]] == ["tiny:1b"]
    assert ran.json["status"] == "interrupted" and "The race is not over" in ran.err


def test_overruling_reopens_a_race_and_taking_it_back_ends_it_again(score, tmp_path, fake):
    raced = score(sheet(tmp_path, 100), "--chain", "tiny:1b,big:8b", "--race", "--json").json
    cases = [case["id"] for case in raced["cases"][:24]]
    with serving(fake.url) as web:

        def revised(result, keys):
            for case, key in zip(cases, keys):
                body = {"case": case, "key": str(key), "amend": result != raced["id"]}
                result = web.post(f"/api/harness/{result}/review", body).json["id"]
            return web.get(f"/api/harness/{result}").json

        tied = revised(raced["id"], [0] * 12)
        assert (tied["race"]["dropped"], tied["status"]) == ([], "interrupted")
        back = revised(tied["id"], [2 * int(case) for case in cases[:12]])
        assert (back["race"], back["status"]) == (raced["race"], "done")


def test_a_lone_setup_is_asked_on_since_it_has_won_nothing(score, tmp_path, fake):
    ran = score(sheet(tmp_path, 60), "--chain", "big:8b", "--minutes", 5, "--json")
    assert (ran.json["race"]["ended"], len(fake.chats)) == ("all_asked", 60)


@pytest.mark.parametrize(("every", "left", "status"), [(2, 20, 0), (1, 0, 1)])
def test_a_baseline_leaves_out_the_cases_whose_key_changed(score, tmp_path, every, left, status):
    file = with_wrong_keys(tmp_path, 40, every)
    before = score(file, "--chain", "big:8b", "--json").json["id"]
    after = score(file, "--chain", "big:8b", "--baseline", before, "--json").json["id"]
    sheet(tmp_path, 40)
    ran = score("--rescore", after, "--json")
    (row,) = ran.json["baseline"]["rows"]
    assert (row["cases"], row["gap"] or 0, ran.status) == (left, 0, status)


def test_a_baseline_that_another_check_graded_is_refused(score, tmp_path):
    file, check = sheet(tmp_path, 5), tmp_path / "check.py"
    check.write_text("def check(answer, row):\n    return True\n")
    before = score(file, "--chain", "tiny:1b", "--json").json["id"]
    ran = score(file, "--chain", "tiny:1b", "--check", check, "--baseline", before)
    assert ran.status == 2 and "Grade both alike" in ran.err


def test_the_users_grades_go_with_reused_answers(score, tmp_path, fake):
    file = sheet(tmp_path, 6)
    first = score(file, "--chain", "tiny:1b", "--json").json
    with serving(fake.url) as web:
        path = f"/api/harness/{first['id']}/review"
        made = web.post(path, {"case": "2", "key": "0"}).json
        path = f"/api/harness/{made['id']}/review"
        for case in "34":
            (answer,) = web.post(
                path, {"case": case, "key": str(2 * int(case)), "amend": True}
            ).json["answers"]
            web.post(path, {"case": case, "grades": {answer["answer"]: "pass"}, "amend": True})
    # A row is put in front, so every id moves, and the key of the fourth question changes.
    text = file.read_text().replace("answer\n", "answer\nWhat is twice 9?,18\n")
    file.write_text(text.replace("twice 4?,8", "twice 4?,9"))
    ran = score(file, "--chain", "tiny:1b,big:8b", "--reuse", "--json")
    overruled = [(s["setup"], s["case"], s["outcome"]) for s in ran.json["scores"] if s["by_user"]]
    assert overruled == [("tiny:1b", "4", "pass")]
    assert "You corrected 1 key in an earlier result" in ran.err
    assert not score(file, "--chain", "tiny:1b", "--json").json["user_grades"]
