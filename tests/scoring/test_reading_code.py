"""Finding the code in a reply."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from local_llm_bench.scoring.reading.code import code_blocks, extract_code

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
    assert extract_code(answer, ["python", "py"]) == CODE


def test_on_one_line():
    assert extract_code('Sure: ```json {"a": 1}``` is it.', ["json"]) == '{"a": 1}'


@pytest.mark.parametrize("answer", ["", " \n", "```python\n```", "```js\nlet a\n```"])
def test_none(answer):
    assert extract_code(answer, ["python"]) is None


@pytest.mark.parametrize("code", ['a = "```"', 'def f():\n    """\n    ```\n    """'])
def test_a_fence_inside_code_is_code(code):
    assert code_blocks(f"```python\n{code}\n```", ["python"]) == [code]


@given(st.lists(st.sampled_from(["```", "~~~", "py", "\n", " ", "x", ":"])).map("".join))
def test_any_text_gives_only_its_own_words(answer):
    for block in code_blocks(answer, ["py"]):
        assert block.strip()
        assert all(word in answer for word in block.split())
