"""The standard for a shipped case: the right answer passes, and nothing else does."""

import re

from local_llm_bench.checks.check import Consent
from local_llm_bench.checks.parts import grade_case

WAFFLE = (
    "Thank you for the thoughtful question! There are many ways to look at this. "
    "I hope that helps, and please let me know if you need anything else."
)
TRUSTED = Consent(allow_code=True)  # only the suites' own references and near misses are run


def derived_near_miss(case):
    """The reference with its answer changed; None where the case has to give its own."""
    expect = case.expect
    if type(expect.get("number")) is int:
        right, wrong = str(expect["number"]), str(expect["number"] + 1)
    elif "choice" in expect:
        right, wrong = expect["choice"], "B" if expect["choice"] == "A" else "A"
    elif "first" in expect:
        right, wrong = expect["first"]
    else:
        right = next(
            (expect[key] for key in ("contains", "equals", "decoded") if key in expect), ""
        )
        right, wrong = right[0] if isinstance(right, list) else right, "something else"
    changed, count = re.subn(rf"(?i)(?<!\w){re.escape(right)}(?!\w)", wrong, case.reference)
    return changed if right and count else None


def misgrades(case, near_miss):
    if not case.reference:
        return [f"{case.id} has no reference"]
    near_miss = near_miss or derived_near_miss(case)
    if not near_miss:
        return [f"{case.id} needs a near_miss"]
    answers = {
        "the reference": (case.reference, "pass"),
        "an empty reply": ("", "fail"),
        "waffle": (WAFFLE, "fail"),
        "an echo": (case.prompt, "fail"),
        "an echo with the attachments": (case.question(), "fail"),
        "the near miss": (near_miss, "fail"),
    }
    found = []
    for kind, (answer, outcome) in answers.items():
        graded = grade_case(case, answer, TRUSTED)
        if graded.outcome != outcome:
            found.append(f"{case.id}: {kind} got {graded.outcome} ({graded.reason})")
        elif outcome == "pass" and not graded.sure:
            found.append(f"{case.id}: {kind} is unsure ({graded.reason})")
    return found
