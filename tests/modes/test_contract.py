"""What holds for every mode. A new one is covered by being listed in MODES."""

import re

import pytest

import bench
import report
from local_llm_bench.base.nodes import ATTRIBUTES, TAGS
from local_llm_bench.engine.request import RunRequest
from local_llm_bench.record import Run
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import Store
from local_llm_bench.view.run import run_view
from local_llm_bench.view.writers.terminal import to_text
from modes import MODES
from tests.support.fake_ollama import Reply
from tests.support.markup import Markup
from tests.support.programs import caller_for, program, runs_folder
from tests.support.samples import PHOTO

HOSTILE = (
    "1. <script>alert(1)</script> | x\n2. ![a](http://h/a.png) [b](javascript:c)\n```\n\x1b[2J"
)
REPLIES = {
    "hostile": Reply(HOSTILE),
    "empty": Reply(""),
    "cut": Reply("1. half an ans", ending="length"),
    "thinking": Reply("", thinking="hm", ending="length"),
    "failing": Reply(status=500),
}
every_mode = pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)


def flags_for(mode):
    return ["--mode", mode.name, *(["--image", PHOTO] if mode.photos else [])]


@every_mode
@pytest.mark.parametrize("reply", REPLIES)
@pytest.mark.parametrize("every_other", [False, True])
def test_it_can_be_shown_after_every_event_whatever_models_do(fake, mode, reply, every_other):
    fake.reply = lambda body: "Fine." if every_other and len(fake.chats) % 2 else REPLIES[reply]
    caller = caller_for(fake)
    photo_store = PhotoStore(runs_folder())
    photos = [photo_store.add_file(PHOTO)] if mode.photos else []
    photo_store.save()
    run = bench.new_run(
        mode, RunRequest(prompt="A topic", images=photos, rule="Be kind."), caller.catalog
    )

    def emit(run, event):
        run.apply(event)
        if event.type != "text" or len(run.calls) == 1:
            run_view(mode, run)

    bench.execute(run, caller, emit)
    if reply == "failing" and not every_other:
        assert run.status == "failed"
    assert run.status in ("done", "failed") and all(call.finish for call in run.calls)
    assert all("Be kind." in chat["messages"][0]["content"] for chat in fake.chats)
    assert all(chat["messages"][-1]["role"] == "user" for chat in fake.chats)
    assert "\x1b" not in to_text([run_view(mode, run), *mode.summary(run)], 80, colour=False)


@every_mode
def test_it_is_saved_reopened_and_reported_with_all_text_as_text(fake, mode, capsys):
    fake.reply = lambda body: HOSTILE
    ran = program(bench.main, capsys, "--host", fake.url, "--json")(*flags_for(mode), HOSTILE)
    assert (ran.status, ran.json["mode"]) == (0, mode.name) and "\x1b" not in ran.err
    store = Store(Run, runs_folder())
    run = store.open(ran.json["id"])
    assert [call.messages[-1]["content"] for call in run.calls if not call.reused] == [
        chat["messages"][-1]["content"] for chat in fake.chats
    ]

    written = program(report.main, capsys)(store.path(run.id)).out.split()
    assert written == [str(runs_folder() / "reports" / f"{run.id}.{e}") for e in ("html", "md")]
    with open(written[0], encoding="utf-8") as page:
        html = page.read()
    body = Markup(html.partition("<main>")[2])
    assert body.tags <= TAGS - {"a", "form", "button"} and "&lt;script&gt;" in html
    assert all(name in ATTRIBUTES or re.match("data-|aria-", name) for name, _ in body.attributes)
    sources = [value for name, value in body.attributes if name == "src"]
    assert [source[:15] for source in sources] == ["data:image/png;"] * bool(mode.photos)


@every_mode
def test_a_run_that_was_interrupted_at_any_call_can_be_shown(fake, mode):
    caller, photo_store = caller_for(fake), PhotoStore(runs_folder())
    photos = [photo_store.add_file(PHOTO)] if mode.photos else []
    photo_store.save()
    shown = []

    def emit(run, event):
        run.apply(event)
        if event.type in ("call_ended", "note"):
            left = run.snapshot()
            left.interrupt()
            shown.append(
                report.run_report(left).html(photo_store) + to_text(mode.summary(left), 80, False)
            )

    bench.execute(
        bench.new_run(mode, RunRequest(prompt="A topic", images=photos), caller.catalog),
        caller,
        emit,
    )
    assert shown and all("was interrupted" in page for page in shown)
