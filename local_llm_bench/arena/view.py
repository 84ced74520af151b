"""A pair as a voter sees it, and the ratings."""

from __future__ import annotations

import base64

from local_llm_bench.arena.answers import Entry
from local_llm_bench.arena.masking import MASK_NOTE
from local_llm_bench.arena.pairs import Pair
from local_llm_bench.arena.ratings import FEWEST_ANSWERS, Board, Group, Rating, Ratings
from local_llm_bench.base import wording
from local_llm_bench.base.errors import NotFoundError
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.base.paths import command
from local_llm_bench.record import Photo
from local_llm_bench.records.photos import PhotoStore, media_type
from local_llm_bench.stats.bradley_terry import AVERAGE
from local_llm_bench.view.cards import side_by_side
from local_llm_bench.view.charts import interval_bar
from local_llm_bench.view.widgets import (
    clamped,
    notice,
    number_cell,
    prose,
    row,
    section,
    table,
    verbatim,
)

_HEADINGS = ("Rating", "95% interval", "Votes", "Prompts", "Won", "Lost", "Tied", "Both bad")


def pair_view(
    pair: Pair,
    photo_store: PhotoStore,
    labels: tuple[str, str] = ("Left", "Right"),
    blind: bool = True,
) -> list[Node]:
    question = pair.left.question
    shown = pair.blinded() if blind else pair
    photos = [_photo(photo, photo_store) for photo in question.photos]
    return [
        section(
            "Prompt",
            clamped(verbatim(question.prompt), question.prompt),
            h("div.photos", *photos) if photos else None,
        ),
        *([section("System prompt", verbatim(question.rule))] if question.rule else []),
        section(
            "Which is better?",
            side_by_side(*map(_side, labels, shown)),
            notice(MASK_NOTE) if blind and pair.is_masked() else None,
        ),
    ]


def no_pair_view(has_voted: bool) -> list[Node]:
    state = "You have voted on every pair." if has_voted else "There is nothing to compare yet."
    how = (
        "A pair is two different, whole answers to one prompt. To get some, ask two or more "
        f"models the same thing, or score them on a suite: {command('harness')} --chain A,B"
    )
    return [notice(f"{state} {how}")]


def ratings_view(ratings: Ratings) -> list[Node]:
    nodes = [_board(board) for board in ratings.boards]
    scale = (
        f"A group's average is {AVERAGE}, and a lead of 100 means being preferred 64% of the time. "
        "A tie and “both bad” count as half a win each. Preferred is not the same as right."
    )
    empty = "There are no votes yet. Vote on a pair on the page, or have a judge model vote."
    nodes.append(h("p.muted", scale) if nodes else notice(empty))
    return nodes + [notice(f"A vote is left out: {one.error}", "warn") for one in ratings.damaged]


def _side(label: str, entry: Entry) -> Node:
    if entry.picture is None:
        body = prose(entry.text)
    elif entry.picture.kind == "svg":
        body = _image("image/svg+xml", entry.picture.content.encode(errors="replace"), label)
    else:
        body = h("img", src=f"data:image/png;base64,{entry.picture.content}", alt=label)
    return h("article.card", h("header", h("strong", label)), h("div", body))


def _photo(photo: Photo, photo_store: PhotoStore) -> Node:
    try:
        data = photo_store.read(photo.id)
    except NotFoundError:
        return notice(f"The photo {photo.name} is no longer in the runs folder.", "warn")
    return h("figure", _image(media_type(photo.id), data, photo.name))


def _image(kind: str, data: bytes, alt: str) -> Node:
    return h("img", src=f"data:{kind};base64,{base64.b64encode(data).decode()}", alt=alt)


def _board(board: Board) -> Node:
    nodes = []
    if board.flipped is not None:
        share = board.flipped / board.votes
        flips = (
            f"Its pick changed with the order on {board.flipped:,} of "
            f"{wording.counted(board.votes, 'pair')} ({wording.percent(share)}). Those are ties."
        )
        guessing = " That is no steadier than guessing." if share >= 0.5 else ""
        nodes.append(notice(flips + guessing, "warn" if guessing else "muted"))
    if len(board.groups) > 1:
        apart = f"These {len(board.groups)} groups have never met, so they cannot be compared."
        nodes.append(notice(apart, "warn"))
    for number, group in enumerate(board.groups, 1):
        nodes += [h("h3", f"Group {number}")] if len(board.groups) > 1 else []
        nodes += [h("p", _finding(group)), _table(group.rows)]
    voter = "People's votes" if board.judge is None else f"Judged by {board.judge}"
    return section(voter, h("p.muted", wording.counted(board.votes, "vote")), *nodes)


def _finding(group: Group) -> str:
    if group.leader:
        return f"{group.leader} is preferred: its interval is above every other."
    if short := sum(line.interval is None for line in group.rows):
        return (
            f"Too few votes to tell: an interval takes votes on {FEWEST_ANSWERS} different answers "
            f"of a contestant, and that is still to come for {short} of {len(group.rows)}."
        )
    return "Too close to tell which is preferred: the top interval overlaps another."


def _table(rows: list[Rating]) -> Node:
    ends = [end for line in rows for end in line.interval or ()]
    reach = max((abs(end - AVERAGE) for end in ends), default=0) or 1

    def along(rating: int) -> float:
        return 0.5 + (rating - AVERAGE) / reach / 2

    def interval(line: Rating) -> Node:
        if line.interval is None:
            return h("span.muted", "too few votes")
        low, high = line.interval
        bar = interval_bar(along(line.rating), [along(low), along(high)], 0)
        return h("td", bar, f" {low} to {high}")

    lines = []
    for line in rows:
        counts = (line.votes, line.prompts, line.wins, line.losses, line.ties, line.both_bad)
        cells = (number_cell(wording.number(count), count) for count in counts)
        rating = number_cell(str(line.rating), line.rating)
        lines.append(row(line.name, rating, interval(line), *cells))
    return table(["Contestant", *_HEADINGS], lines)
