"""Vision mode, from the flags to the record and the view."""

import json

import pytest

import bench
from local_llm_bench.base import paths
from local_llm_bench.base.codec import decode
from local_llm_bench.base.nodes import text_of
from local_llm_bench.checks.registry import grade
from local_llm_bench.engine.mode_settings import with_defaults
from local_llm_bench.reading.form.values import Field
from local_llm_bench.record import Call, Note, Photo, Run, Seat, Timing
from local_llm_bench.view.form_grid import field_grid
from modes import vision
from tests.support.fake_ollama import FakeModel, FakeOllama, Reply

PHOTOS = [paths.SUITES / "receipts" / name for name in ("plain.png", "tip.png")]
FIELDS = ["--read-as", "fields", "--field", "total:money", "--field", "tip:money"]


@pytest.fixture
def fake():
    readers = [FakeModel(f"{name}:1", capabilities=("completion", "vision")) for name in "abc"]
    with FakeOllama([*readers, FakeModel("final:1")], max_loaded=1) as server:
        yield server


@pytest.fixture
def play(fake, capsys):
    def play(*flags, chain="ab", photos=1, status=0, **replies):
        fake.reply = lambda body: replies.get(body["model"][:-2], "Tea 4.20")
        argv = ["--host", fake.url, "--json", "--mode", "vision", "--moderator", "final:1"]
        argv += ["--chain", ",".join(f"{name}:1" for name in chain)]
        argv += [f"--image={path}" for path in PHOTOS[:photos]]
        assert bench.main([*argv, *flags]) == status
        out, err = capsys.readouterr()
        return decode(Run, json.loads(out), "The run") if out else err

    return play


def found(nodes, tag, kind=None):
    for node in nodes:
        if isinstance(node, list):
            if node[0] == tag and kind in (None, node[1].get("class")):
                yield node
            yield from found(node[2:], tag, kind)


def shown(run):
    return " ".join(map(text_of, vision.view(run)))


def blank(**settings):
    chain, photos = [Seat("a", "a", "reader")], [Photo("1.png", "one.png")]
    return Run("vision", "", chain, settings=with_defaults(vision.MODE, settings), images=photos)


def test_a_prompt_goes_word_for_word_and_only_readers_get_the_photo(play, fake):
    run = play(" What is {the} total?")
    sent = {"role": "user", "content": " What is {the} total?", "images": [run.images[0].id]}
    assert [call.messages for call in run.calls_at("read")] == [[sent], [sent]]
    assert [bool(body["messages"][-1].get("images")) for body in fake.chats] == [True, True, False]
    assert list(run.answers) == ["a:1", "b:1", "combined"]
    (image,) = found(vision.view(run), "img")
    assert image[1] == {"src": f"/api/images/{run.images[0].id}", "alt": "plain.png"}


def test_without_a_prompt_it_reads_the_text(play):
    assert play().calls[0].messages[0]["content"] == "Read all the text in the photo."


@pytest.mark.parametrize(
    ("order", "steps", "loads"),
    [
        ("together", "a read/1, b read/1, f combine/1", 3),
        ("batch", "a read/1, a read/2, b read/1, b read/2, f combine/1, f combine/2", 3),
        ("each", "a read/1, b read/1, f combine/1, a read/2, b read/2, f combine/2", 6),
    ],
)
def test_the_three_orders(play, fake, order, steps, loads):
    run = play("--photo-order", order, photos=2, a=Reply("x"), b=Reply("y"))
    assert ", ".join(f"{call.seat[0]} {call.step}" for call in run.calls) == steps
    assert len(run.calls[0].messages[0]["images"]) == (2 if order == "together" else 1)
    # The final agent is told the same about both photos here, so it is only asked once.
    assert len(fake.loads) == loads - (order == "each")


def test_the_instruction_follows_the_combined_text_which_closeness_is_measured_on(play):
    run = play("--instruction", "Translate it.", a="tea, 4.20!", b="Tea 4.70 Jam", final="Tea 4.20")
    assert run.notes["closeness/1"] == {"a:1": 1, "b:1": 0.4}
    assert "Translate" not in run.call_at("combine/1").messages[0]["content"]
    assert run.call_at("act/1").messages[0]["content"].endswith("Tea 4.20\n\nTranslate it.")
    assert vision.MODE.scoring.rows(run) == ["result"] == list(run.answers)[-1:]
    assert "40%" in shown(run)


def test_the_grid_marks_what_differs_from_the_majority(play):
    replies = {"a": "total: $26.19\ntip:", "b": "Total: 26,19", "c": "total: 22.19\ntip: 4"}
    run = play(*FIELDS, chain="abc", final="total: 26.19", **replies)
    assert run.notes["majority/1"] == {
        "total": {"value": "$26.19", "votes": 2, "tied": []},
        "tip": {"value": "", "votes": 2, "tied": []},
    }
    assert run.notes["closeness/1"] == {"a:1": 1, "b:1": 1, "c:1": 0}
    for nodes in (vision.view(run), vision.summary(run)):
        marked = [text_of(cell) for cell in found(nodes, "td", "differs")]
        assert marked == ["22.19 (differs)", "4 (differs)"]


def test_a_tie_picks_nothing_and_an_unread_reply_has_no_vote(play):
    run = play(*FIELDS, chain="abc", a="total: 1", b="total: 2", c="A receipt.")
    assert run.notes["majority/1"]["total"] == {"value": None, "votes": 1, "tied": ["1", "2"]}
    assert run.notes["majority/1"]["tip"]["votes"] == 2
    assert "No fields could be read in the reply of c:1, the final agent." in shown(run)


def test_broken_json_is_pointed_out_and_never_forced(play, fake):
    run = play("--read-as", "json", a='Sure: {"tea": 4.2}', b='{"tea": ', final="{}")
    assert "No valid JSON could be read in the reply of b:1." in shown(run)
    assert not any("format" in body for body in fake.chats)


def test_a_failed_reader_leaves_the_others(play):
    run = play(status=1, a=Reply(status=500), b=Reply("Tea", ending="length"))
    assert run.endings == {"a:1": "failed", "b:1": "cut_off", "combined": "answered"}
    assert "Reader 1:\nTea (cut off here)\n\nCombine" in run.calls[-1].messages[0]["content"]


def test_a_failed_final_agent_leaves_the_readings(play):
    run = play("--instruction", "Sum it.", status=1, final=Reply(status=500))
    assert (run.status, list(run.answers)) == ("done", ["a:1", "b:1"])


def test_with_nothing_read_there_is_nothing_to_combine(play):
    run = play(status=1, chain="a", a=Reply(status=500))
    assert (run.status, len(run.calls)) == ("failed", 1)


def test_empty_readings_are_the_teams_empty_answer_not_a_broken_tool(play):
    run = play(a="", b="")
    assert (run.answers["combined"], len(run.calls)) == ("", 2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--read-as", "fields"], "no fields to read"),
        (["--field", "total"], "--read-as fields"),
        ([*FIELDS, "--field", "Total"], "listed twice"),
        ([*FIELDS, "--field", "?"], "cannot name a field"),
    ],
)
def test_bad_fields_are_refused_before_any_call(play, fake, flags, message):
    assert message in play(*flags, status=2)
    assert fake.chats == []


@pytest.mark.parametrize("preset", vision.MODE.presets, ids=lambda preset: preset.name)
def test_a_preset_asks_for_its_fields(preset):
    task = blank(**preset.settings)
    vision.check(task)
    (asked,) = next(vision.run(task))
    assert all(f"\n{name}" in asked.messages[0]["content"] for name, _ in preset.settings["field"])


def test_a_member_alone_answers_under_its_label():
    steps = vision.run(blank())
    (asked,) = next(steps)
    with pytest.raises(StopIteration) as end:
        step = steps.send([Call(0, "a", "a", asked.step, [], text="Tea", finish="answered")])
        while isinstance(step, Note):
            step = steps.send([])
    assert {name: answer.text for name, answer in end.value.value.items()} == {"a": "Tea"}


def test_the_vote_is_field_by_field_and_a_tie_is_not_an_empty_field():
    task = blank(read_as="fields", field=["total:money", "tip:money"])
    expect = {"fields": {"total:money": 5, "tip:money": None}}
    texts = ["total: 5\ntip: 1", "total: 6", "total: $5.00\ntip: n/a"]
    assert grade(expect, vision.vote(task, texts), "").outcome == "pass"
    for undecided in (texts[:2], ["Hello"]):
        metrics = grade(expect, vision.vote(task, undecided), "").checks[0].metrics
        assert metrics == {"total": 0, "tip": 0}
    assert vision.vote(blank(), texts) is None


def test_times_leave_out_the_wait_for_another_job():
    run = blank()
    run.chain.append(Seat("f", "f", "final"))
    for step, seconds, load, ended in [("read/1", 3, 2, 65), ("combine/1", 1, 4, 70)]:
        timing = Timing(seconds=seconds, load_s=load, ended_s=ended, cold=True)
        run.calls.append(Call(0, "a", "a", step, [], finish="answered", timing=timing))
    run.calls.append(Call(2, "a", "a", "combine/2", [], timing=Timing(seconds=2, ended_s=72)))
    assert [text_of(dd) for dd in found(vision.summary(run), "dd")] == ["10.0 s", "–", "6.0 s"]
    run.status = "done"
    assert [text_of(dd) for dd in found(vision.summary(run), "dd")][1] == "12.0 s"


def test_a_tie_marks_the_tied_values_and_the_rest():
    count = {"total": {"value": None, "votes": 2, "tied": ["5", "6"]}}
    columns = {name: {"total": value} for name, value in zip("abcde", ["5", "6", "$5", "6", "7"])}
    grid = field_grid([Field("total", "money")], count, 5, columns)
    marked = [text_of(cell) for cell in found([grid], "td", "differs")]
    assert marked == ["5 (tied)", "6 (tied)", "$5 (tied)", "6 (tied)", "7 (differs)"]
