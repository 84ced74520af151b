"""Rows as other tools nest them, flattened into plain columns. Each rule goes by shape alone."""

from __future__ import annotations

import ast
import builtins
import contextlib
import re
from string import ascii_uppercase
from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.suites.keys import Fields, plain_name, quoted
from local_llm_bench.suites.table.columns import meaning_of

_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "developer": "system"}
_NUMBERED_OPTION = re.compile(r"(?:option|choice|ending|sol)_?\d")
_OWN_LETTER = re.compile(r"\(([A-Z])\) ?|([A-Z])[).:] ?")
_CALL = re.compile(r"\b([A-Za-z_]\w*)\(")
_WRITE_CODE = "using only the standard library. Reply with the whole function."


def flattened(row: Fields) -> Fields:
    flat: Fields = {}
    for name, value in row.items():
        flat.update(_columns_of(name, value) if isinstance(value, (list, dict)) else {name: value})
    return _with_tests(flat) or _with_option_list(_with_final_answer(flat))


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_turn, value))


def _columns_of(name: str, value: Any) -> Fields:
    meaning = meaning_of(name)
    if is_chat(value):
        return _chat([turn for turn in map(_turn, value) if turn])
    if isinstance(value, list):
        if plain_name(name) == "turns" and value:  # one question, then its follow-ups
            return {"prompt": value[0], **({"later turns": value[1:]} if value[1:] else {})}
        return {name: value}
    if meaning == "expected":
        # {"text": ["Paris"], "answer_start": [4]}, or {"value": "Paris", "aliases": [...]}
        if "answer_start" in value or "aliases" in value:
            return {name: value.get("text", value.get("value")), "aliases": value.get("aliases")}
        return {name: value}
    if meaning is None and len(value) > 1 and sorted(map(str, value.values()))[-2:] == ["0", "1"]:
        # Options with their scores: {"Shark": 0, "Dolphin": 1}
        return {"options": list(value), "answer": ascii_uppercase[[*value.values()].index(1) % 26]}
    opened = meaning == "prompt" or plain_name(name) in ("vars", "data", "item", "row", "fields")
    return dict(value) if opened else {name: value}


def _turn(message: Any) -> tuple[str, str] | None:
    if not isinstance(message, dict):
        return None
    role, text = (
        message.get("role", message.get("from")),
        message.get("content", message.get("value")),
    )
    if isinstance(text, list) and all(isinstance(p, dict) and "text" in p for p in text):
        text = "\n".join(str(part["text"]) for part in text)
    return (
        (_ROLES.get(role, role), text) if isinstance(role, str) and isinstance(text, str) else None
    )


def _chat(turns: list[tuple[str, str]]) -> Fields:
    """A closing reply is the answer. Earlier exchanges are written out, so that none is lost."""
    row: Fields = {"system": "\n\n".join(text for role, text in turns if role == "system")}
    said = [(role, text) for role, text in turns if role != "system"]
    if len(said) > 1 and said[-1][0] == "assistant":
        row["response"] = said.pop()[1]
    written = [f"{role.title()}: {text}" if len(said) > 1 else text for role, text in said]
    return row | {"prompt": "\n\n".join(written)}


def _with_final_answer(row: Fields) -> Fields:
    """A worked solution whose last line is `#### 2,125`."""
    answer = row.get("answer")
    if not isinstance(answer, str) or "#### " not in answer:
        return row
    result = answer.rpartition("#### ")[2].strip().replace(",", "")
    return {**row, "answer": result} if result.lstrip("-").replace(".", "").isdecimal() else row


def _with_option_list(row: Fields) -> Fields:
    """option1, option2, ... as one list."""
    numbered = sorted(name for name in row if _NUMBERED_OPTION.fullmatch(plain_name(name)))
    if len(numbered) < 2:
        return row
    rest = {name: value for name, value in row.items() if name not in numbered}
    return rest | {"options": [row[name] for name in numbered if row[name] not in ("", None)]}


def _with_tests(row: Fields) -> Fields | None:
    """Code to write, with its tests: a function's opening and `check`, or a list of asserts."""
    starter, function, test = (row.get(key) for key in ("prompt", "entry_point", "test"))
    if isinstance(starter, str) and isinstance(function, str) and isinstance(test, str):
        task = {"function": function, "starter": starter, "tests": f"{test}\ncheck({function})"}
        prompt = (
            f"Complete this Python function, {_WRITE_CODE}\n\n```python\n{starter.strip()}\n```"
        )
        reference = row.get("canonical_solution")
    elif asserts := next(filter(_are_asserts, row.values()), None):
        names = [name for name in _CALL.findall(asserts[0]) if not hasattr(builtins, name)]
        wanted = row.get("prompt") or row.get("text") or row.get("question")
        reference = row.get("code")
        names.sort(key=lambda name: f"def {name}" not in str(reference))
        if not (names and isinstance(wanted, str)):
            return None
        setup = [*row.get("test_imports", ()), row.get("test_setup_code", "")]
        task = {"function": names[0], "tests": "\n".join(map(str, [*setup, *asserts])).strip()}
        prompt = (
            f"{wanted.strip()}\n\nWrite it in Python as the function {names[0]}, {_WRITE_CODE} "
            f"It will be tested like this:\n{asserts[0]}"
        )
    else:
        return None
    case = {"prompt": prompt, "expect": {"python": task}, "reference": reference}
    return {"id": row.get("task_id", ""), **case}


def _are_asserts(value: Any) -> bool:
    return isinstance(value, list) and all(str(line).startswith("assert ") for line in value)


def as_list(value: Any) -> Any:
    """A list as a CSV cell holds it, in JSON or as Python prints it. Anything else is kept."""
    if isinstance(value, str) and value[:1] + value[-1:] == "[]" and len(value) < 100_000:
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(value)
    return value


def options_by_label(value: Any) -> dict[str, str]:
    """In order. A list has no labels of its own, so it gets letters."""
    value = as_list(value)
    if isinstance(value, dict):
        paired = all(isinstance(value.get(key), list) for key in ("label", "text"))
        pairs = list(zip(value["label"], value["text"]) if paired else value.items())
    elif isinstance(value, list):
        pairs = [
            (item.get("label", letter), item.get("text"))
            if isinstance(item, dict)
            else (letter, item)
            for letter, item in zip(ascii_uppercase, value)
        ]
    if not isinstance(value, (list, dict)) or max(len(value), len(pairs)) > len(ascii_uppercase):
        raise InputError(
            f"options should be a list of up to 26, or columns named A, B, C, not {quoted(value)}."
        )
    options = {str(label): str(text) for label, text in pairs if text is not None}
    marks = [_OWN_LETTER.match(text) for text in options.values()]
    if [mark and (mark[1] or mark[2]) for mark in marks] == list(ascii_uppercase[: len(marks)]):
        return {label: _OWN_LETTER.sub("", text, count=1) for label, text in options.items()}
    return options
