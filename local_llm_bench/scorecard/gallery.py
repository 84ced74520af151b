"""What models made, shown as pictures and as text. None of it runs here."""

from __future__ import annotations

import base64
import re
from urllib.parse import quote, urlencode

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.checks.registry import empty_label, shows_as_label
from local_llm_bench.harness.result import Result
from local_llm_bench.records.case import Artifact, Score
from local_llm_bench.view.widgets import Tone, badge, fold, notice, verbatim

MOST_FIGURES = 200

_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "cut": "warn", "unscored": "muted"}
_BASE64 = re.compile(r"[A-Za-z0-9+/=]*")


def artifacts_of(score: Score) -> list[Artifact]:
    return [artifact for found in score.checks for artifact in found.artifacts]


def artifact_nodes(result: Result, score: Score) -> list[Node]:
    figures = [h("figure", image, h("figcaption", name)) for name, image in _images(score)]
    nodes = [h("div.photos", *figures)] if figures else []
    nodes += _play_buttons(result, score)
    texts = [each for each in artifacts_of(score) if each.kind in ("html", "text")]
    return nodes + [fold(each.name, verbatim(each.content)) for each in texts]


def gallery(result: Result) -> list[tuple[str, Node]]:
    """A block for each case that has pictures or labels, with every setup's side by side."""
    places = {setup.name: place for place, setup in enumerate(result.setups)}
    by_case: dict[str, list[Score]] = {}
    for score in sorted(result.scores, key=lambda s: (places.get(s.setup, 0), s.repeat)):
        by_case.setdefault(score.case, []).append(score)
    blocks: list[tuple[str, Node]] = []
    shown = 0
    for case in result.cases:
        scores = by_case.get(case.id, [])
        kinds = {artifact.kind for score in scores for artifact in artifacts_of(score)}
        if not (scores and (kinds & {"png", "svg"} or shows_as_label(case.expect))):
            continue
        if shown >= MOST_FIGURES:
            return [*blocks, ("More pictures", notice("Open a case to see its pictures."))]
        shown += len(scores)
        figures = (_figure(result, score) for score in scores)
        blocks.append((f"Pictures: {case.id}", h("div.photos", *figures)))
    return blocks


def _figure(result: Result, score: Score) -> Node:
    name = score.setup + (f", repeat {score.repeat + 1}" if result.repeats > 1 else "")
    heading = h("p", h("strong", name), " ", badge(_label(score), _TONES[score.outcome]))
    checks = h("ul", *(h("li", line) for line in score.reason.split("; ")))
    caption = h("figcaption", heading, checks, *_play_buttons(result, score))
    return h("figure", *(image for _, image in _images(score)), caption)


def _label(score: Score) -> str:
    if score.outcome != "cut":
        for found in score.checks:
            agrees = score.outcome != "fail" or found.passed is False  # another check may fail it
            if agrees and (label := found.label or empty_label(found.check)):
                return label
    return score.outcome


def _images(score: Score) -> list[tuple[str, Node]]:
    """As an `img`, an SVG can run no script and load nothing."""
    images = []
    for artifact in artifacts_of(score):
        if artifact.kind == "svg":
            data = base64.b64encode(artifact.content.encode(errors="replace")).decode()
            source = f"data:image/svg+xml;base64,{data}"
        elif artifact.kind == "png" and _BASE64.fullmatch(artifact.content):
            source = f"data:image/png;base64,{artifact.content}"
        else:
            continue
        # An SVG with only a viewBox has no size of its own.
        width = 280 if artifact.kind == "svg" else None
        alt = f"{artifact.name} from {score.setup}"
        images.append((artifact.name, h("img", src=source, alt=alt, width=width)))
    return images


def _play_buttons(result: Result, score: Score) -> list[Node]:
    where = {"setup": score.setup, "case": score.case, "repeat": score.repeat}
    route = f"/api/harness/{quote(result.id, safe='', errors='replace')}/artifact"
    return [
        h(
            "button",
            f"Play {artifact.name}",
            type="button",
            data_action="play",
            data_src=f"{route}?{urlencode({**where, 'number': number}, errors='replace')}",
            data_only="page",
        )
        for number, artifact in enumerate(artifacts_of(score))
        if artifact.kind == "html"
    ]
