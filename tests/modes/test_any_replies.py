"""Every mode finishes and can be written out, whatever models reply and however calls end."""

import json
from itertools import cycle

from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.base.codec import decode
from local_llm_bench.base.nodes import h
from local_llm_bench.engine.mode_settings import applies, with_defaults
from local_llm_bench.harness.grading import grade_all
from local_llm_bench.harness.plan import HarnessModes
from local_llm_bench.harness.result import Result, Row, SuiteInfo
from local_llm_bench.record import Photo, Run, Seat
from local_llm_bench.records.case import Case
from local_llm_bench.records.store import to_json
from local_llm_bench.view.run import run_view
from local_llm_bench.view.writers.html import to_html
from local_llm_bench.view.writers.markdown import to_markdown
from local_llm_bench.view.writers.terminal import to_text
from modes import MODES, find_mode
from tests.support.fuzzing import soup
from tests.support.scripted_chat import go_on

PIECES = [
    *("\n1. ", "\n- ", "VOTE: A", "VOTE: B", "Changed my mind: yes", "Skeptic: ", "I am an AI"),
    *("\ntotal: ", '{"total": ', "}", "\nfinish", "\nlist", "\n```\n", "|", "{}", "42", " ", "\n"),
]
ENDINGS = ["answered"] * 6 + ["cut_off", "looped", "too_long", "failed"]
REPLIES = st.lists(st.tuples(soup(PIECES, 5), st.sampled_from(ENDINGS)), min_size=1, max_size=7)


def any_settings(draw, mode):
    """A preset's, or any of the choices that need no other setting; and few rounds."""
    given = dict(draw(st.sampled_from([{}, *(preset.settings for preset in mode.presets)])))
    for setting in mode.settings:
        needs_more = {v for other in mode.settings for v in other.when.get(setting.name, ())}
        options = {
            "choice": [c for c in setting.choices if c not in needs_more or c == setting.default],
            "number": [setting.least, 2],
            "switch": [False, True],
            "text": ["", "a.json"],
        }.get(setting.kind)
        if options and setting.name not in given:
            given[setting.name] = draw(st.sampled_from(options))
    return with_defaults(mode, given)


def any_run(draw, mode):
    settings = any_settings(draw, mode)
    roles = [role for role in mode.roles if applies(role.when, settings)]
    chain = [
        Seat(f"{role.name} {n}", "m", role.name)
        for role in roles
        for n in range(min(role.most, 3) if role.place == "rest" else 1)
    ]
    photos = [Photo("0.png", "a.png")] * draw(st.integers(1, 2)) if mode.photos else []
    return Run(mode.name, "Six sevens?", chain, settings=settings, images=photos, id="0-0-team")


@given(st.sampled_from([mode.name for mode in MODES]), st.data(), REPLIES)
def test_it_finishes_and_every_writer_can_write_it(name, data, replies):
    mode = find_mode(name)
    run = any_run(data.draw, mode)
    mode.check(run)
    go_on(run, mode.run(run), cycle(replies))
    assert run.status in ("done", "failed") and run.answers.keys() <= run.endings.keys()

    run = decode(Run, json.loads(to_json(run)), "The run")
    view = h("div", run_view(mode, run), *mode.summary(run))
    for text in (to_html(view, lambda _: None), to_markdown([view]), to_text([view], 80, False)):
        assert "sevens" in text

    if mode.scoring and mode.scoring.rows:
        rows = [Row(row, "team", [], row) for row in mode.scoring.rows(run)]
        result = Result(SuiteInfo("s", "", 1), mode.name, run.chain, rows, runs={run.id: run})
        result.cases = [Case("a", run.prompt, {"number": 42})]
        grade_all(result, HarnessModes(mode, find_mode(None)))
        for score in result.scores:
            broke = not all(call.has_text for call in mode.scoring.calls(run, score.setup))
            assert (score.outcome == "unscored") == broke
        assert len(result.scores) == len(rows)
