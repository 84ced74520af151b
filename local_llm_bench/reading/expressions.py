"""Formulas, compared by what they come to: 2√3 is √12, and (x+1)^2 is x^2 + 2x + 1."""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

_LONGEST = 200  # characters
_TOKEN = re.compile(r"\d+\.?\d*|\.\d+|\S")
_SIGNS = {"^": "**", "×": "*", "·": "*", "÷": "/", "π": repr(math.pi), "{": "(", "}": ")"}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: operator.truediv, ast.Pow: operator.pow,
    ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_STRETCH = re.compile(
    r"(?:[\d√π∞+×÷·^/*(){}\[\]-]|[.,](?= ?[-\d√π∞])|(?<![^\W\d])[a-z](?![a-z'])| )+"
)
_NAMES = re.compile(r"sqrt ?|(?<![a-z])pi\b")


def formulas_in(text: str) -> list[str]:
    """The stretches of a plain text that hold nothing but mathematics."""
    text = _NAMES.sub(lambda name: "π" if name[0] == "pi" else "√", text)
    found = (stretch.strip().removeprefix("a ") for stretch in _STRETCH.findall(text))
    return [stretch for stretch in found if any(c.isdigit() or c in "π^+/" for c in stretch)]


def same_formula(one: str, other: str) -> bool | None:
    """None if they are written differently and one of them cannot be worked out."""
    if _compact(one) == _compact(other):
        return True
    left, right = _values(one), _values(other)
    if left is None or right is None:
        return None
    if len(left) != len(right) or (len(left) > 1 and _brackets(one) != _brackets(other)):
        return False
    return all(abs(a - b) <= 1e-9 * abs(a) for a, b in zip(left, right))


def is_close(key: str, given: str) -> bool:
    """Whether `given` is a decimal that the key rounds to, as 3.46 is for 2√3."""
    exact, places = _values(key), len(given.partition(".")[2])
    if not exact or len(exact) > 1 or places < 2 or not re.fullmatch(r"-?\d+\.\d+", given):
        return False
    return abs(exact[0] - float(given)) <= 0.1**places


def _compact(formula: str) -> str:
    return "".join(formula.split())


def _brackets(formula: str) -> str:
    """They tell the interval [0, 1) from (0, 1)."""
    return re.sub(r"[^\[\]]", "", formula[:1]) + "," + re.sub(r"[^\[\]]", "", formula[-1:])


def _values(formula: str) -> list[complex] | None:
    """Its value, or each one of a tuple, with an arbitrary number put in for each letter."""
    if len(formula) > _LONGEST:
        return None
    formula = _NAMES.sub(lambda name: "π" if name[0] == "pi" else "√", formula)
    formula = re.sub(r"√ ?(\d+|\w)", r"√(\1)", formula).replace("[", "(").replace("]", ")")
    source, ends_term = "", False
    for token in _TOKEN.findall(formula):
        value = token[-1].isalnum() or token[0].isdigit()
        if ends_term and (value or token in "({√"):
            source += "*"
        if token.isalpha() and token != "π":
            source += repr(math.log(ord(token)) - 3)
        else:
            source += "root" if token == "√" else _SIGNS.get(token, token)
        ends_term = value or token in ")}"
    try:
        tree = ast.parse(source, mode="eval").body
        return [_value(node) for node in (tree.elts if isinstance(tree, ast.Tuple) else [tree])]
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr) -> complex:
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return complex(node.value)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and len(node.args) == 1:
        return complex(_value(node.args[0]) ** 0.5)
    if isinstance(node, ast.UnaryOp) and type(node.op) in _OPERATORS:
        return complex(_OPERATORS[type(node.op)](_value(node.operand)))
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return complex(_OPERATORS[type(node.op)](_value(node.left), _value(node.right)))
    raise ValueError
