"""Finding the code in a reply."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.checks.python.extract import NoFunctionError, statements
from local_llm_bench.reading.code_blocks import code_blocks
from tests.support.fuzzing import assert_linear, soup

CODE = "def f(x):\n    return x"


@pytest.mark.parametrize(
    "answer",
    [
        CODE,
        f"```python\n{CODE}\n```",
        f"Here:\r\n```Python\r\n{CODE}\r\n```\r\nDone.",
        f"```\n{CODE}\n```",
        f"~~~py\n{CODE}\n~~~",
        f"````python\n{CODE}\n````",
        f"Here it is: ```python\n{CODE}```\nEnjoy.",
        f'```python title="f.py"\n{CODE}\n```',
        f"```python {CODE}\n```",
        f"A lead-in that is longer than the code:\n```\n{CODE}",
        f"```python\n{CODE}",
        f"{CODE}\n```",
        f"```python\n{CODE}\n```python\nf(1)\n```",
        "1. Write it:\n   ```python\n   def f(x):\n       return x\n   ```",
        f"```sh\npip install something-with-a-long-name\n```\n```python\n{CODE}\n```",
        f"```python\n{CODE}\n```\nIt prints:\n```\n{'1' * 99}\n```",
    ],
)
def test_whatever_the_fencing(answer):
    assert code_blocks(answer, ["python", "py"])[0] == CODE


def test_on_one_line():
    assert code_blocks('Sure: ```json {"a": 1}``` is it.', ["json"]) == ['{"a": 1}']


@pytest.mark.parametrize("answer", ["", " \n", "```python\n```", "```js\nlet a\n```"])
def test_none(answer):
    assert code_blocks(answer, ["python"]) == []


@pytest.mark.parametrize("code", ['a = "```"', 'def f():\n    """\n    ```\n    """'])
def test_a_fence_inside_code_is_code(code):
    assert code_blocks(f"```python\n{code}\n```", ["python"]) == [code]


@given(soup(["```", "~~~", "py", "\n", " ", "x", ":"]))
def test_any_text_gives_only_its_own_words(answer):
    for block in code_blocks(answer, ["py"]):
        assert block.strip()
        assert all(word in answer for word in block.split())


def program(answer, starter=""):
    """What would be run. Nothing is."""
    try:
        return ast.unparse(ast.Module(statements(code_blocks(answer, ["py"]), "f", starter), []))
    except NoFunctionError:
        return None


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@given(
    soup([CODE, "def f(x):", "\n", "\n    ", "return", " x", "f(1)", "=", "```", "(", '"""', "@"]),
    st.sampled_from(["", 'def f(x):\n    """Doc."""']),
)
def test_whatever_would_be_run_is_python_that_defines_the_function(answer, starter):
    if source := program(answer, starter):
        assert "f" in compile(source, "<answer>", "exec").co_names


@pytest.mark.parametrize("piece", ["```\n", "a: b c\n", f"{CODE}\n", f"```\n{CODE}\n```\n"])
def test_time_is_linear(piece):
    assert_linear(program, lambda n: f"{piece * n}{CODE}", size=60)
