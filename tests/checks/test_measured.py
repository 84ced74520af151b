"""The checks against labelled real answers."""

from benchmarks.graders import measure
from tests.support.data import shared_data


def test_agreement_with_labelled_answers():
    shared_data("answers-tricky.jsonl")
    groups = measure(shared_data("answers-public.jsonl").parent)
    targets = {"number": 0.985, "number: evouna": 0.93, "choice": 0.98, "tricky": 0.95}
    targets["replies: label, with its set"] = 0.92
    for name, target in targets.items():
        agreed = sum(verdict.label == verdict.passed for verdict in groups[name])
        assert agreed / len(groups[name]) >= target, name
