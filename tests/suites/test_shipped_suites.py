"""Holds every shipped suite to one standard: the right answer passes, and nothing else does."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from local_llm_bench.base import paths
from local_llm_bench.checks.parts import mentions
from local_llm_bench.suites import load_suite, shipped_suites
from tests.support.needs import need_a_browser
from tests.support.shipped import misgrades

NAMES = sorted(path.stem for path in paths.SUITES.glob("*.json"))


def as_written(name):
    return json.loads((paths.SUITES / f"{name}.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in NAMES if "include" not in as_written(name)])
def test_only_the_reference_passes(name):
    if any("app" in case.expect for case in load_suite(name).cases):
        need_a_browser()
    near_misses = {case["id"]: case.get("near_miss") for case in as_written(name).get("cases", [])}
    graded_here = [case for case in load_suite(name).cases if case.expect or case.parts]
    with ThreadPoolExecutor(4) as pool:  # some checks spend their time waiting for a process
        found = pool.map(lambda case: misgrades(case, near_misses.get(case.id)), graded_here)
        assert [line for lines in found for line in lines] == []


@pytest.mark.parametrize("name", NAMES)
def test_says_what_it_is_for_and_who_wrote_it(name):
    suite = load_suite(name)
    assert (suite.name, suite.warnings) == (name, [])
    assert suite.about
    assert re.search("model-written|generated", as_written(name)["author"])


def test_all_are_listed():
    assert [suite.name for suite in shipped_suites()] == NAMES


def test_basics():
    cases = {case.id: case for case in load_suite("basics").cases}
    assert len(cases) == 22
    assert (cases["mul"].prompt, cases["mul"].expect) == ("What is 17 times 23?", {"number": 391})
    assert cases["strawberry"].expect == {"number": "strawberry".count("r")}
    assert all(case.tags for case in cases.values())


def test_probes_attach_the_readme():
    cases = load_suite("probes").cases
    assert len(cases) == 6
    assert cases[-1].attach[0].text == (paths.APP / "README.md").read_text(encoding="utf-8")


def test_orchestrator_tasks_split_into_parts_that_the_prompt_names():
    suite = load_suite("orchestrator")
    assert suite.mode == "orchestrator"
    assert sorted(len(case.parts) in (3, 4) for case in suite.cases) == [False] + [True] * 7
    for case in suite.cases:
        for part in case.parts:
            assert mentions(part, case.prompt)
            assert [other for other in case.parts if mentions(part, other.name)] == [part]
        if case.total is not None:
            assert case.total == sum(part.expect["number"] for part in case.parts)
