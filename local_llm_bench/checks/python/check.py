"""A Python function, graded by running tests on it. docs/checks.md describes how."""

from __future__ import annotations

import ast
import re
import warnings
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.check import NO_CONSENT, Answer, as_list, check
from local_llm_bench.reading.code_blocks import code_blocks
from local_llm_bench.records.case import Checked

_LANGUAGES = ("python", "python3", "py", "py3", "text", "plaintext")
_NEEDS = (
    'a function and its tests, such as {"function": "double", "tests": ["assert double(2) == 4"]}, '
    "and at most a starter besides"
)


def _source(value: dict[str, Any], key: str) -> str:
    """Code is one text, or a list of lines."""
    lines = as_list(value.get(key, ""))
    if not all(isinstance(line, str) for line in lines):
        raise InputError(f"The check python needs its {key} as text or a list of lines.")
    return "\n".join(lines)


def _parsed(value: dict[str, Any], key: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(_source(value, key), key)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"The check python needs valid Python as its {key}: {error}.") from None


def _is_task(value: object) -> bool:
    if not isinstance(value, dict) or value.keys() - {"starter"} != {"function", "tests"}:
        return False
    function = value["function"]
    if not (isinstance(function, str) and function.isidentifier()):
        return False
    _parsed(value, "starter")
    nodes = list(ast.walk(_parsed(value, "tests")))
    uses_it = any(isinstance(node, ast.Name) and node.id == function for node in nodes)
    if not (uses_it and any(isinstance(node, ast.Assert) for node in nodes)):
        raise InputError(f"The check python needs tests that use {function} and have an assert.")
    return True


@check(_NEEDS, _is_task, runs_code=True)
def python(value: dict[str, Any], reply: Answer) -> Checked:
    if not reply.consent.allow_code:
        return Checked("python", None, None, NO_CONSENT)
    from local_llm_bench.checks.python.launch import Submission, run_tests

    function, starter = value["function"], _source(value, "starter")
    blocks = code_blocks(reply.text, _LANGUAGES)
    defines = re.compile(rf"\b(?:def|class)\s+{function}\b|\b{function} *[=:]")
    if not (starter or any(map(defines.search, blocks))):
        return Checked("python", False, None, f"the answer defines no {function}")
    verdict = run_tests(Submission(blocks, function, _source(value, "tests"), starter))
    return Checked("python", verdict.passed, None, f"{verdict.reason} [{verdict.sandbox}]")
