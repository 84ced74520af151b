"""A MathML node as readable Unicode: `(−b ± √(b² − 4ac))/(2a)`.

Brackets replace the grouping that the layout showed, so that the text is unambiguous.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

_Element = list[Any]

_RAISED = dict(
    zip("0123456789+−=()abcdefghijklmnoprstuvwxyzT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ")
)
_LOWERED = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"))
_ACCENTS = dict(zip("^~¯→←↔˙¨ˇ⌒", "\u0302\u0303\u0304\u20d7\u20d6\u20e1\u0307\u0308\u030c\u0311"))
_STROKES = {"overline": "\u0305", "cancel": "\u0336"}
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^"}
_SCRIPTS.update(msubsup="_^", munderover="_^")
_SMALL = "".join([*_RAISED.values(), *_LOWERED.values()])
_FACTOR = re.compile(
    rf"(?:[$√]?[0-9][0-9.,]*|√?[^\W\d]|[∂d][^\W\d]|[^\W\d_]{{4,}}|∞)[{_SMALL}!′°%]*"
)
_PRODUCT = re.compile(r"−?[\w.,$√∂!′°%]+")


def math_text(node: Any) -> str:
    return "\n".join(line.rstrip() for line in _text(node).split("\n"))


def _text(node: Any) -> str:
    if isinstance(node, str):
        return node.replace("\xa0", " ")
    tag, attributes, *children = node
    if tag in ("annotation", "mspace"):
        return " " if tag == "mspace" else ""
    if tag == "mtable":
        return _table(node)
    if tag in _SCRIPTS and len(children) == len(_SCRIPTS[tag]) + 1:
        return _scripted(node)
    if tag == "mfrac" and len(children) == 2:
        above, below = map(_text, children)
        if "linethickness" in attributes:
            return f"{above} choose {below}"
        return f"{_bracketed(above, _PRODUCT)}/{_bracketed(below, _FACTOR)}"
    if tag in ("msqrt", "mroot") and children:
        index = "".join(map(_text, children[1:]))
        sign = {"": "√", "3": "∛", "4": "∜"}.get(index) or _script(index, "^") + "√"
        return sign + _bracketed(_text(children[0]), re.compile(r"[0-9.,]+|[^\W\d]"))
    text = _row(children)
    stroke = _STROKES.get(attributes.get("class", ""))
    return "".join(char + stroke for char in text) if stroke else text


def _flat(nodes: list[Any]) -> Iterator[_Element]:
    for node in nodes:
        if isinstance(node, str):
            yield ["", {}, node]
        elif node[0] == "mrow" and node[1].get("class") not in _STROKES:
            yield from _flat(node[2:])
        else:
            yield node


def _is_infix(node: _Element) -> bool:
    if node[0] in _SCRIPTS and node[2:] and not isinstance(node[2], str):
        return _is_infix(node[2])
    is_tight = node[1].get("form") in ("prefix", "postfix") or node[1].get("lspace") == "0"
    return node[0] == "mo" and not is_tight


def _row(children: list[Any]) -> str:
    if all(isinstance(child, str) for child in children):
        return "".join(map(_text, children))
    nodes = list(_flat(children))
    texts = [_text(node[2] if not node[0] else node) for node in nodes]
    parts: list[str] = []
    for at, (node, text) in enumerate(zip(nodes, texts)):
        before = texts[at - 1][-1:] if at else ""
        after = texts[at + 1][:1] if at + 1 < len(nodes) else ""
        if _is_infix(node) and len(nodes) > 1:
            text = f"{text} " if text in (",", ";") or not at else f" {text} "
        elif node[0] == "mfrac" and "linethickness" not in node[1]:
            if at and nodes[at - 1][0] == "mn" and re.fullmatch(r"[0-9]+/[0-9]+", text):
                text = " " + text  # a mixed number
            elif _binds(before, "÷/)") or _binds(after, "√([!"):
                text = f"({text})"
        elif _binds(after, "") and (node[0] in ("msqrt", "mroot") or re.search(r"[_^]\w+$", text)):
            text += " "
        if parts and parts[-1].endswith(" "):
            text = text.lstrip(" ")
        parts += [text] if text else []
    return "".join(parts).strip(" ")


def _binds(neighbour: str, signs: str) -> bool:
    return bool(neighbour) and (neighbour.isalnum() or neighbour in signs)


def _bracketed(text: str, bare: re.Pattern[str]) -> str:
    closed = text.rstrip(_SMALL + "!")
    return text if bare.fullmatch(text) or _is_enclosed(closed) else f"({text})"


def _is_enclosed(text: str) -> bool:
    depth = 0
    for at, char in enumerate(text):
        depth += (char in "([") - (char in ")]")
        if depth <= 0:
            return 0 < at == len(text) - 1
    return False


def _scripted(node: _Element) -> str:
    tag, attributes, base, *scripts = node
    text, marks = _text(base), [_text(script) for script in scripts]
    if "accent" in attributes:
        return "".join(char + _ACCENTS.get(marks[0], "") for char in text)
    if marks[0] in ("⏟", "⏞"):
        return _bracketed(text, _PRODUCT)
    if base[0] in ("mfrac", "msqrt", "mroot") or (base[0] == "mrow" and " " in text):
        text = text if text.endswith((")", "]", "|")) and base[0] == "mrow" else f"({text})"
    return text + "".join(map(_script, marks, _SCRIPTS[tag]))


def _script(text: str, mark: str) -> str:
    small = _RAISED if mark == "^" else _LOWERED
    tight = re.sub(r" ?([+−=→,]) ?", r"\1", text)
    if all(char in small for char in tight) and not re.search("[a-z]{3}", tight):
        return "".join(small[char] for char in tight)
    return mark + _bracketed(tight, re.compile(r".|[0-9.]+" if mark == "^" else r".|\w+"))


def _table(table: _Element) -> str:
    rows = [[_text(cell) for cell in row[2:]] or [""] for row in table[2:]]
    kind = table[1].get("class")
    if kind == "matrix":
        return "; ".join(", ".join(cells) for cells in rows)
    if kind == "cases":
        return "; ".join(" ".join(cells).rstrip(",") for cells in rows)
    # The first column is padded, so that the lines' equals signs stand under each other.
    width = min(max((len(cells[0]) for cells in rows if cells[1:]), default=0), 30)
    gap = " " if kind == "aligned" else "  "
    return "\n".join(gap.join([cells[0].ljust(width), *cells[1:]]) for cells in rows)
