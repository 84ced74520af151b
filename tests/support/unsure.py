"""Unsure grades that do not depend on where today's checks happen to guess."""

import json
from dataclasses import replace

from local_llm_bench.harness import grading
from tests.support.programs import asked

CHAIN = ("tiny:1b", "mid:3b", "big:8b")
ANSWERS = {  # by model, in the order of CHAIN
    "Australia": ("Perhaps the bush capital.", "Perhaps the bush capital.", "Canberra."),
    "Peru": ("Lima.", "Perhaps Lima.", "I am big:8b. Perhaps Cusco."),
    "Chile": ("Santiago.", "Santiago.", "Valparaiso."),
}


def write_capitals(folder, **keys):
    """The key for Chile is wrong."""
    keys = {"Australia": "Canberra", "Peru": "Lima", "Chile": "Valparaiso"} | keys
    cases = [
        {"id": land, "prompt": f"What is the capital of {land}?", "expect": {"contains": city}}
        for land, city in keys.items()
    ]
    path = folder / "capitals.json"
    path.write_text(json.dumps({"name": "capitals", "cases": cases}))
    return path


def capitals(body):
    return ANSWERS[asked(body).split()[-1].rstrip("?")][CHAIN.index(body["model"])]


def doubt_every_perhaps(monkeypatch):
    grade = grading.grade_case

    def doubting(case, answer, *more, **named):
        return replace(grade(case, answer, *more, **named), sure="Perhaps" not in answer)

    monkeypatch.setattr(grading, "grade_case", doubting)
