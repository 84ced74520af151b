"""A formula's smallest parts, and how they are set side by side."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.view.markdown.latex import symbols

Kind = Literal[
    "value", "word", "function", "operator", "relation", "comma", "open", "close", "bar", "space"
]


class Atom(NamedTuple):
    node: Node
    kind: Kind = "value"
    spaced: bool = False  # the source has a space before it


_TYPED = {"-": "−", "*": "∗", "'": "′", "+": "+", "·": "⋅"}
_BEFORE_A_SIGN = ("operator", "relation", "comma", "open", "function")
_BREAKS_AFTER = ("operator", "relation", "comma", "space")


def space(width: str) -> Node:
    return h("mspace", width=width)


def bracket(char: str, opening: bool, stretchy: bool = False) -> Node:
    form = "prefix" if opening else "postfix"
    return h("mo", char, form=form, stretchy="true" if stretchy else "false")


def upright(text: str) -> Node:
    return h("mi", text, mathvariant="normal" if len(text) == 1 else None)


def character(char: str) -> Atom:
    """A character as it was typed, or as a command gave it."""
    char = _TYPED.get(char, char)
    if char in "+−" or char in symbols.OPERATORS.values():
        return Atom(h("mo", char), "operator")
    if char == "=" or char in symbols.RELATIONS.values():
        return Atom(h("mo", char, stretchy="false" if char > "~" else None), "relation")
    if char in ",;":
        return Atom(h("mo", char), "comma")
    if char in "|‖":
        return Atom(upright(char), "bar")
    if char in "([{⟨⌊⌈":
        return Atom(bracket(char, opening=True), "open")
    if char in ")]}⟩⌋⌉":
        return Atom(bracket(char, opening=False), "close")
    return Atom(h("mi", char) if char.isalpha() else upright(char))


def row(atoms: list[Atom]) -> Node:
    nodes = [atom.node for atom in _spaced(atoms)]
    return nodes[0] if len(nodes) == 1 else _mrow(nodes)


def _mrow(nodes: list[Node]) -> Node:
    """MathML takes one operator among words for a single sign, and leaves no room around it."""
    tags = {node[0] for node in nodes} - {"mspace"}
    return h("mrow", h("mi") if tags == {"mtext", "mo"} else None, *nodes)


def cell(atoms: list[Atom], continues: bool) -> Node:
    """In `a &- b` the minus continues the cell before, and is no sign."""
    return row([Atom(h("mi")), *atoms] if continues and atoms else atoms)


def breakable(atoms: list[Atom]) -> list[Node]:
    """The row in pieces between which a line may break, which MathML never does by itself."""
    pieces: list[list[Node]] = [[]]
    for node, kind, _ in _spaced(atoms):
        if node[0] == "mtext":
            first, *rest = re.split("(?<=\xa0)(?=[^\xa0])", node[2])
            pieces[-1].append([*node[:2], first])
            pieces += [[[*node[:2], word]] for word in rest]
        else:
            pieces[-1].append(node)
        if kind in _BREAKS_AFTER:
            pieces.append([])
    return [_mrow(piece) for piece in pieces if piece]


def _spaced(atoms: list[Atom]) -> list[Atom]:
    placed: list[Atom] = []
    previous: Atom | None = None  # the last that is no space
    bars = 0
    for atom in atoms:
        if atom.kind == "bar":
            bars += 1
            atom = atom._replace(kind="open" if bars % 2 else "close")
        if atom.node[0] == "mo" and atom.node[2] in "+−±∓":
            is_sign = previous is None or previous.kind in _BEFORE_A_SIGN
            node = h("mo", atom.node[2], form="prefix" if is_sign else "infix")
            atom = Atom(node, "open" if is_sign else "operator", atom.spaced)
        if placed and (gap := _gap(placed[-1], atom)):
            placed.append(Atom(space(gap), "space" if atom.kind == "word" else "value"))
        placed.append(atom)
        previous = previous if atom.kind == "space" else atom
    return placed


def _gap(left: Atom, right: Atom) -> str | None:
    """TeX drops the spaces of `84 pounds` and `5 x 3`, but the model meant them."""
    if left.kind not in ("value", "word", "function", "close"):
        return None
    if right.kind == "function" or (left.kind == "function" and right.kind in ("value", "word")):
        return symbols.SPACES[","]
    if not right.spaced or right.kind not in ("value", "word", "open"):
        return None
    if _edge(left.node, -1) == "\xa0" or _edge(right.node, 0) == "\xa0":
        return None
    if "word" in (left.kind, right.kind) or left.node[0] == right.node[0] == "mn":
        return symbols.SPACES[" "]
    return symbols.SPACES[","] if {left.node[0], right.node[0]} == {"mn", "mi"} else None


def _edge(node: Node, end: int) -> str:
    return str(node[2][end]) if node[0] == "mtext" else ""
