"""What the use-cases and general suites promise, beyond the standard for every shipped suite."""

import runpy
from collections import Counter

import pytest

from local_llm_bench.base import paths
from local_llm_bench.checks.parts import grade_case
from local_llm_bench.suites import load_suite


@pytest.fixture(scope="module")
def cases():
    return {case.id: case for name in ("use-cases", "general") for case in load_suite(name).cases}


@pytest.fixture(scope="module")
def jobs(cases):
    return [case for case in cases.values() if "job" in case.expect]


def composite(case, answer):
    return grade_case(case, answer).checks[0].metrics["composite"]


def test_the_script_writes_the_shipped_file():
    script = runpy.run_path(str(paths.APP / "scripts" / "make_use_cases.py"))
    assert script["suite_text"]() == (paths.SUITES / "use-cases.json").read_text(encoding="utf-8")


def test_eight_jobs_of_twenty_short_cases(jobs):
    sizes = Counter(case.tags[0] for case in jobs)
    assert len(sizes) == 8
    assert min(sizes.values()) >= 20
    assert len({case.prompt for case in jobs}) == len(jobs)
    assert max(len(case.prompt.split()) for case in jobs) < 300


@pytest.mark.parametrize("answer", ["- Nothing.", "No information is given [1].", "{}"])
def test_a_tidy_empty_answer_scores_nothing(jobs, answer):
    assert [case.id for case in jobs if composite(case, answer)] == []


def test_a_copy_of_the_source_scores_nothing(jobs):
    for case in jobs:
        source = case.prompt.split("\n---\n")[1]
        assert (case.id, composite(case, source)) == (case.id, 0)
        if case.tags[0] in ("changes", "standalone"):
            latest = source.replace("Chunk: ", "New version:").rpartition("New version:")[2]
            assert (case.id, composite(case, latest)) == (case.id, 0)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("chunking-kettle", "1 - 3: Descaling the kettle\n\n4 - 5: Guarantee"),
        ("search-query-dog-grapes", "Are grapes dangerous for dogs?"),
        ("search-query-git-undo", "git reset --soft unpushed commit"),
        ("changes-flight", "* Departure: 14:20 → 16:05\n* Gate changed from B12 to D31"),
        ("changes-config", "- `pool_size`: 50 (was 20)\n- `log_level`: debug (was warning)"),
        ("changes-config", "- pool_size: 20 to 50\n- log_level: warning to debug"),
        ("changes-menu", "- Roast chicken is served instead of grilled trout"),
        ("changes-rota", "- Wednesday: Chidi has been replaced by Noor"),
        ("changes-rota", "- Replaced Chidi with Noor on Wednesday"),
        ("changes-recipe", "- Cinnamon changed to cardamom\n- Now 35 minutes, up from 25"),
        ("changes-recipe", "- Removed cinnamon\n- Added cardamom\n- Bake 35 minutes"),
        ("changes-dependencies", "- flask upgraded from 2.3.1 to 3.0.2\n- Added redis 5.0.1"),
        ("changes-price-plan", "- Old price: $18, new price: $22\n- Added SSO"),
        ("lasting-facts-moved", "- A midwife in Valencia\n- Used to live in Glasgow"),
        ("lasting-facts-coding-style", "- Uses Kotlin, not Java\n- Always on Linux"),
        ("lasting-facts-gave-up", "- Switched from coffee to rooibos\n- Night-shift paramedic"),
        ("synthesis-museum", "Tickets are $17 [2], up from $12 [1]. It shuts on Mondays [3]."),
        ("synthesis-recall", "Batch L240 (not L204) is recalled over walnuts [2, 3]."),
        ("classification-review-1", "**Label:** Negative\n\n**Confidence:** 95%"),
        ("standalone-pump", "Rinse the Torrent X2's filter every 50 hours to avoid overheating."),
        ("two-discounts", "After the first cut it is $150.\n\n**Final answer: $135**"),
        ("queue", "A) Ali"),
        (
            "fix-grammar",
            '"They’re going to the shop because its shelves have just been restocked."',
        ),
        ("action-items", "* Send the contract (Mei)\n* Book venue (Luis)\n* Write survey (Tara)"),
    ],
)
def test_a_right_answer_in_other_words_passes(cases, name, answer):
    graded = grade_case(cases[name], answer)
    assert graded.outcome == "pass", graded.reason


def test_general_mixes_reasoning_with_writing_and_only_writing_has_rubrics():
    general = load_suite("general").cases
    assert Counter(case.tags[0] for case in general) == {"reasoning": 25, "writing": 25}
    judged = [case for case in general if case.rubric]
    assert len(judged) == 22
    for case in judged:
        assert case.tags[0] == "writing"
        assert len(case.rubric) in (2, 3)
        assert all(text.startswith("5: ") and " 1: " in text for text in case.rubric.values())
