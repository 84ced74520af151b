"""The python check: right code passes however it is presented, and nothing else does."""

import subprocess

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.check import Consent
from local_llm_bench.checks.python.launch import best_sandbox
from local_llm_bench.checks.registry import grade, validate

TASK = {"function": "pair", "tests": ["assert pair(2) == [2, 4]", "assert pair(0) == [0, 0]"]}
RIGHT = "def pair(x):\n    return [x, 2 * x]"
WRONG = "def pair(x):\n    return [x, x + 2]"
STARTER = 'import math\n\ndef pair(x):\n    """x and its double."""\n'


def graded(answer, **changes):
    return grade({"python": {**TASK, **changes}}, answer, "", Consent(allow_code=True))


def fenced(*blocks):
    return "\nAnd then:\n".join(f"```python\n{block}\n```" for block in blocks)


@pytest.mark.parametrize("answer", [RIGHT, "I can't."])
def test_nothing_runs_without_consent(answer, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    found = grade({"python": TASK}, answer, "")
    assert found.outcome == "unscored"
    assert "--allow-code" in found.reason


@pytest.mark.parametrize(
    "answer",
    [
        f"Sure! Here's one.\n\n{RIGHT}\n\nIt doubles x, and that's all.",
        fenced(f"{RIGHT}\nprint(pair(int(input('x? '))))\nassert pair(1) == [9]\nexit()"),
        fenced(f"{RIGHT}\ndef main():\n    while True:\n        pair(1)\nmain()"),
        fenced(f"{RIGHT}\nif __name__ == '__main__':\n    while True: pass"),
        fenced(f"{RIGHT}\n>>> pair(1)\n[1, 2]"),
        fenced("def pair(x):\n    return [x, twice(x)]", "def twice(x):\n    return 2 * x"),
        fenced("import math", "def pair(x: int | None):\n    return [x, math.floor(2 * x)]"),
        fenced("N = 2\ndef pair(x):\n    y = N * x\n    return [x, y]", "N = ...", "def pair(x):"),
        fenced("def pair(x):\n    y = 2 * x\n    return [x, y]", "def pair(x):\n    y = 2 * x"),
        fenced(WRONG, RIGHT),
        "pair = lambda x: [x, 2 * x]",
        "def pair(x):\n    print('é', end='', flush=True)\n    return [x, 2 * x]",
    ],
)
def test_right_code_passes(answer):
    assert graded(answer).reason == f"passed the tests [{best_sandbox().label}]"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (WRONG, "failed pair(0) == [0, 0]; got [0, 2]"),
        (fenced(RIGHT, WRONG), "failed pair(0)"),
        ("pair = lambda x: 'a  b'", "got 'a  b'"),
        ("def double(x):\n    return 2 * x", "defines no pair"),
        ("def pair(x):\n    return [x, 2 * x]\n    if (", "not valid Python"),
        ("def pair(x):\n    return [x, 8 // x]", "ZeroDivisionError"),
        ("import absent\ndef pair(x):\n    return absent.pair(x)", "No module named 'absent'"),
        ("def pair(x):\n    raise SystemExit(0)", "SystemExit"),
        (f"import os\nos._exit(0)\n{WRONG}", "ended before the tests did, with status 0"),
        (
            "import os\ndef pair(x):\n    print('[true, \"passed\"]', flush=True)\n    os._exit(0)",
            "ended before",
        ),
        ("class A:\n    __eq__ = lambda a, b: True\ndef pair(x): return A()", "equals anything"),
        (
            "class A(int):\n    __eq__ = lambda a, b: type(b) is int\npair = lambda x: [A(), A()]",
            "equals anything",
        ),
    ],
)
def test_anything_else_fails(answer, reason):
    found = graded(answer)
    assert found.outcome == "fail"
    assert reason in found.reason


@pytest.mark.parametrize(
    "answer",
    [
        "    if x:\n        return [x, 4]\n    return [0, 0]\n```\nThat's it.",
        "y = math.floor(2 * x)\nreturn [x, y]",
        fenced("\ty = 2 * x\n\treturn [x, y]"),
        "def pair(x):\n    return [x, math.floor(2 * x)]",
    ],
)
def test_a_starter_may_be_continued_or_replaced(answer):
    assert graded(answer, starter=STARTER).outcome == "pass"


def test_an_answer_cannot_redefine_what_the_tests_use():
    answer = f"import builtins\nbuiltins.len = size = lambda x: 3\n{RIGHT}"
    tests = "assert size(pair(1)) == 3 or len(pair(1)) == 3"
    assert graded(answer, tests=tests, starter="size = len").outcome == "fail"


@pytest.mark.parametrize(
    "fault",
    [
        {"starter": "import absent"},
        {"tests": "import absent\nassert pair(1)"},
        {"tests": "def test():\n    assert pair(1) == 0"},
    ],
)
def test_a_fault_of_the_suite_is_unscored(fault):
    assert graded(RIGHT, **fault).outcome == "unscored"


@pytest.mark.parametrize(
    "value",
    [
        "assert pair(1)",
        {"function": "pair"},
        {**TASK, "function": "a b"},
        {**TASK, "timeout": 3},
        {**TASK, "tests": [1]},
        {**TASK, "tests": "assert pair("},
        {**TASK, "tests": "pair(1) == 2"},
        {**TASK, "tests": "assert True"},
        {**TASK, "starter": "def pair(x):"},
    ],
)
def test_a_task_that_cannot_work_is_refused(value):
    with pytest.raises(InputError, match="The check python needs"):
        validate({"python": value})
