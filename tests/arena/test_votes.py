"""Vote files, which anyone may have copied in or edited."""

import json
import tempfile
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st

from local_llm_bench.arena import ratings_csv, ratings_view
from local_llm_bench.arena.contestants import Contestant
from local_llm_bench.arena.ratings import rate
from local_llm_bench.arena.votes import Side, Vote, VoteStore
from local_llm_bench.records.store import to_json
from local_llm_bench.view.writers.terminal import to_text
from tests.support.fuzzing import assert_linear

A, B, JUDGE = (Contestant(name, name, {name: None}) for name in ("a", "b", "judge"))
PLACES = [
    *("question", "choice", "picks", "version", "created", "status", "left", "left.answer"),
    *("left.contestant", "left.contestant.key", "left.contestant.name", "right.contestant.models"),
    *("judge", "judge.key", "judge.name"),
]
WORDS = st.sampled_from(["", "a", "b", "left", "tie", "running"]) | st.text(max_size=3)
VALUES = st.none() | st.integers() | WORDS | st.lists(WORDS) | st.dictionaries(WORDS, WORDS)


def vote(question="q", judge=None):
    return Vote(question, Side(A, "1"), Side(B, "2"), "left", judge)


@example({"judge.key": ""}, None)
@given(
    st.dictionaries(st.sampled_from(PLACES), VALUES, max_size=3), st.none() | st.integers(0, 400)
)
def test_a_changed_file_counts_or_is_named_and_leaves_peoples_votes_alone(changes, length):
    data = json.loads(to_json(vote("other", JUDGE)))
    for place in sorted(changes, reverse=True):
        *path, key = place.split(".")
        parent = data
        for step in path:
            parent = parent[step]
        parent[key] = changes[place]
    with tempfile.TemporaryDirectory() as folder:
        box = VoteStore(Path(folder))
        box.add(vote())
        Path(folder, "arena", "changed.json").write_text(json.dumps(data)[:length])
        votes, damaged = box.read()
    ratings = rate(votes, damaged)
    assert sum(board.votes for board in ratings.boards) + len(damaged) == 2
    assert "People's votes" in to_text(ratings_view(ratings), 80, colour=False)
    assert ratings_csv(ratings).count("\r\n") >= 3


def test_time_is_linear_in_the_votes():
    assert_linear(lambda votes: rate(votes, []), lambda n: [vote(str(q)) for q in range(n)], 500)
