"""The coding suite and HumanEval. test_shipped_suites.py runs the suite's own answers."""

import ast
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from local_llm_bench.base import paths
from local_llm_bench.checks.check import Consent
from local_llm_bench.checks.registry import grade
from local_llm_bench.reading.code_blocks import code_blocks
from local_llm_bench.suites import load_suite
from tests.support.data import shared_data

ALLOWED = Consent(allow_code=True)


def test_has_a_hundred_tasks_from_easy_to_hard():
    cases = load_suite("coding").cases
    assert len({case.expect["python"]["function"] for case in cases}) == len(cases) == 100
    assert Counter(case.tags[0] for case in cases) == {"easy": 35, "medium": 40, "hard": 25}


def test_prompts_name_the_function_and_show_no_test():
    for case in load_suite("coding").cases:
        task = case.expect["python"]
        assert f"`{task['function']}(" in case.prompt
        assert case.prompt.count(f"{task['function']}(") == 1
        assert sum(line.startswith("assert ") for line in task["tests"]) >= 2


def test_near_misses_are_valid_code_that_only_the_tests_can_tell_apart():
    for case in json.loads((paths.SUITES / "coding.json").read_text(encoding="utf-8"))["cases"]:
        tree = ast.parse(*code_blocks(case["near_miss"], ["python"]))
        assert tree.body[-1].name == case["expect"]["python"]["function"]


def test_a_row_in_humanevals_layout(tmp_path):
    row = {
        "task_id": "Mine/0",
        "prompt": 'def double(x):\n    """Twice x."""\n',
        "entry_point": "double",
        "canonical_solution": "    return 2 * x\n",
        "test": "def check(candidate):\n    assert candidate(21) == 42\n",
    }
    (tmp_path / "mine.jsonl").write_text(json.dumps(row))
    (case,) = load_suite(str(tmp_path / "mine.jsonl")).cases
    assert case.id == "Mine/0"
    assert row["prompt"] in case.prompt
    assert "42" not in case.prompt
    answers = [case.reference, "    return 3 * x", case.prompt, "Glad to help!"]
    outcomes = [grade(case.expect, answer, case.prompt, ALLOWED).outcome for answer in answers]
    assert outcomes == ["pass", "fail", "fail", "fail"]


@pytest.mark.parametrize("form", ["{body}", "Here it is:\n\n```python\n{starter}{body}```\nEnjoy!"])
def test_every_humaneval_solution_passes(form):
    suite = load_suite(str(shared_data("import/HumanEval.jsonl.gz")))
    assert (len(suite.cases), suite.warnings) == (164, [])

    def graded(case):
        answer = form.format(starter=case.expect["python"]["starter"], body=case.reference)
        return case.id, grade(case.expect, answer, case.prompt, ALLOWED)

    with ThreadPoolExecutor(4) as pool:
        grades = list(pool.map(graded, suite.cases))
    assert [(name, found.reason) for name, found in grades if found.outcome != "pass"] == []
