"""Reads a formula from left to right, once, into atoms."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress

from local_llm_bench.base.nodes import Node, h
from local_llm_bench.view.markdown.latex import symbols
from local_llm_bench.view.markdown.latex.rows import (
    Atom,
    bracket,
    cell,
    character,
    row,
    space,
    upright,
)

_MAX_DEPTH = 16
_TOKEN = re.compile(
    r"""\s*( \\[A-Za-z]+ | \\. | [0-9]+(?:(?:,|\{,\}|,\\!)[0-9]{3}(?![0-9]))*(?:(?:\.|\{,\})[0-9]+)?
    | [A-Za-z]+ | [^\W\d_A-Za-z\u0370-\u03ff]+ | \S | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_ENDS = frozenset({"", "}", "&", "\\\\", "\\newline", "\\end", "\\right"})
_WORD = re.compile(r"[A-Za-z](?=[a-z]*[aeiouy])[a-z]{3,}")
_SHORT_WORDS = frozenset(
    "and or of for per the to in if is not mod day cm mm km kg ml".split()  # noqa: SIM905
)
_STAR = re.compile(r"\*")
_RAW_ARGUMENT = re.compile(r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_ROW_GAP = re.compile(r"\[-?[0-9.]+ ?[a-z]{2}\]")
_RULE = re.compile(r"\s*\\(?:hline|cline\{[0-9-]+\})")
_TEXT = re.compile(r"[^\\{}$]+|\$(?![^${}]*\$(?![0-9]))")  # a lone $ is money
_COLUMNS = {"l": ".left", "c": "", "r": ".right"}
_CHARACTERS = {
    **symbols.LETTERS,
    **symbols.OPERATORS,
    **symbols.RELATIONS,
    **symbols.OPENING,
    **symbols.CLOSING,
    **symbols.BARS,
}

_Rows = list[tuple[bool, list[list[Atom]]]]  # whether a rule is above it, and its cells


class NotUnderstoodError(Exception):
    pass


class Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._at = 0
        self._depth = 0
        self._font = ""

    def whole(self) -> list[Atom]:
        rows = self._rows()
        self._expect("")
        return self._table(rows, "aligned" if any(cells[1:] for _, cells in rows) else "lines")

    def _peek(self) -> str:
        found = _TOKEN.match(self._source, self._at)
        return found[1] if found else ""

    def _take(self, most: int | None = None) -> str:
        """The next token, or only the start of it if it is a number or a run of letters."""
        token = self._peek()
        token = token if token.startswith("\\") else token[:most]
        self._at = self._source.index(token, self._at) + len(token)
        return token

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self._source, self._at)
        self._at = found.end() if found else self._at
        return found

    def _expect(self, token: str) -> None:
        if self._take() != token:
            raise NotUnderstoodError

    def _raw_argument(self) -> str:
        if found := self._match(_RAW_ARGUMENT):
            return found[1]
        raise NotUnderstoodError

    def _atoms(self, until: str = "") -> list[Atom]:
        atoms: list[Atom] = []
        above: Node | None = None
        while (token := self._peek()) not in _ENDS and token != until:
            if token in ("^", "_"):
                atoms.append(self._scripts(atoms.pop() if atoms else Atom(h("mrow"))))
            elif token in ("\\over", "\\choose") and above is None:
                between, above, atoms = self._take(), row(atoms), []
            else:
                spaced = self._source[self._at].isspace()
                found = self._next()
                atoms += [atom._replace(spaced=spaced) for atom in found[:1]] + found[1:]
        if above is None:
            return atoms
        return [
            Atom(
                h("mfrac", above, row(atoms))
                if between == "\\over"
                else _binomial(above, row(atoms))
            )
        ]

    def _next(self, most: int | None = None) -> list[Atom]:
        spaced = any(map(str.isspace, self._source[max(self._at - 1, 0) : self._at + 1]))
        token = self._take(most)
        self._depth += 1
        if token in _ENDS or token in "^_\\`" or self._depth > _MAX_DEPTH:
            raise NotUnderstoodError
        if token == "{":
            inner = self._atoms()
            self._expect("}")
            atoms = inner if len(inner) == 1 else [Atom(row(inner))]
        elif token[0] == "\\":
            atoms = self._command(token[1:].strip() or " ")
        elif token[0] in "0123456789":
            atoms = [Atom(h("mn", re.sub(r"[{}]|\\!", "", token)))]
        elif token[0].isalpha():
            atoms = self._letters(token, spaced)
        else:
            atoms = [
                Atom(space(symbols.SPACES[" "]), "space") if token == "~" else character(token)
            ]
        self._depth -= 1
        return atoms

    def _letters(self, letters: str, spaced: bool) -> list[Atom]:
        if self._font in symbols.ALPHABETS:
            return [Atom(upright(_in_alphabet(char, self._font))) for char in letters]
        if letters in symbols.FUNCTIONS:
            return [Atom(upright(letters), "function")]
        is_foreign = not letters.isascii() and (len(letters) > 1 or letters > "\u2e80")
        if is_foreign or _WORD.fullmatch(letters) or (spaced and letters in _SHORT_WORDS):
            return [Atom(h("mtext", letters), "word")]
        if self._font:
            return [Atom(upright(letters), "word")]
        return [Atom(h("mi", char)) for char in letters]

    def _argument(self) -> Node:
        return row(self._next(most=1))

    def _scripts(self, base: Atom) -> Atom:
        scripts: dict[str, Node] = {}
        while (mark := self._peek()) in ("^", "_"):
            if self._take() in scripts:
                raise NotUnderstoodError
            # TeX would raise only the "-" of 10^-12, but a model means "-12". After a function, as
            # in \log_28, TeX's rule of one character holds.
            sign = self._next() if self._peek() == "-" and self._digit_follows_sign() else []
            whole = self._peek().replace(".", "").isdigit() and base.kind != "function"
            whole |= bool(_WORD.fullmatch(self._peek())) and mark == "_"
            scripts[mark] = row(sign + self._next(None if whole else 1))
        below, above = scripts.get("_"), scripts.get("^")
        if above and not below and above[2:] in (["∘"], ["°"], ["′"]):
            return base._replace(node=h("mrow", base.node, upright(above[2].replace("∘", "°"))))
        stacks = base.node[0] in ("munder", "mover") and base.node[-1][2:] in (["⏟"], ["⏞"])
        if stacks or (base.node[0] == "mo" and "movablelimits" in base.node[1]):
            tag = "munderover" if below and above else "munder" if below else "mover"
        else:
            tag = "msubsup" if below and above else "msub" if below else "msup"
        kind = "value" if base.kind == "space" else base.kind
        return Atom(h(tag, base.node, below, above), kind, base.spaced)

    def _digit_follows_sign(self) -> bool:
        return self._source[self._at + 1 : self._at + 2].isdigit()

    def _command(self, name: str) -> list[Atom]:
        if atom := _symbol(name):
            return [atom]
        if name in symbols.IGNORED_WITH_ARGUMENT:
            self._raw_argument()
            return []
        if name in symbols.IGNORED or name in symbols.SIZES:
            return []
        if name in symbols.TEXTS:
            return self._text(name)
        if name == "begin":
            return self._environment()
        if name in ("pmod", "tag"):
            label = [Atom(h("mtext", "mod\xa0"))] if name == "pmod" else []
            inner = [character("("), *label, Atom(self._argument()), character(")")]
            return [Atom(space("0.5em"), "space"), Atom(row(inner))]
        if name in ("hspace", "phantom", "hphantom"):
            self._raw_argument()
            return [Atom(space("0.5em"), "space")]
        if name == "middle":
            return [Atom(h("mo", self._delimiter(), stretchy="true"), "relation")]
        if name == "not":
            return [self._negated()]
        if name in ("xrightarrow", "xleftarrow"):
            below, above = self._optional() or h("mrow"), self._argument()
            arrow = h("mo", "→" if name == "xrightarrow" else "←")
            return [Atom(h("munderover", arrow, below, above), "relation")]
        if name in symbols.UPRIGHT_FONTS or name in symbols.ALPHABETS or name in symbols.GROUPS:
            return [self._in_font(name)]
        return [Atom(self._structure(name))]

    def _structure(self, name: str) -> Node:
        if name in symbols.FRACTIONS:
            style = symbols.FRACTIONS[name]
            return h("mfrac", self._argument(), self._argument(), displaystyle=style)
        if name in symbols.BINOMIALS:
            return _binomial(self._argument(), self._argument())
        if name == "sqrt":
            index = self._optional()
            return h("mroot" if index else "msqrt", row(self._next(self._radicand())), index)
        if name in symbols.ENCLOSURES:
            inner = self._argument()
            inner = space("1em") if inner == h("mrow") else inner  # an empty box
            return h(f"mrow.{symbols.ENCLOSURES[name]}", inner)
        if accent := symbols.ACCENTS.get(name) or symbols.WIDE_ACCENTS.get(name):
            mark = h("mo", accent, stretchy="false" if name in symbols.ACCENTS else "true")
            return h("mover", self._argument(), mark, accent="true")
        if name == "underbrace":
            return h("munder", self._argument(), h("mo", "⏟"))
        if name == "overbrace":
            return h("mover", self._argument(), h("mo", "⏞"))
        if name in ("overset", "stackrel", "underset"):
            script, base = self._argument(), self._argument()
            return h("munder" if name == "underset" else "mover", base, script)
        if name == "left":
            opening, inner = self._delimiter(), row(self._atoms())
            self._expect("\\right")
            return _fenced(opening, inner, self._delimiter())
        if name == "substack":
            self._expect("{")
            rows = self._rows()
            self._expect("}")
            return row(self._table(rows, "matrix"))
        raise NotUnderstoodError

    def _radicand(self) -> int | None:
        return (
            None if self._peek().isdigit() else 1
        )  # \sqrt16 is not meant as 6 times the root of 1

    def _optional(self) -> Node | None:
        if self._peek() != "[":
            return None
        self._take()
        inner = row(self._atoms(until="]"))
        self._expect("]")
        return inner

    def _delimiter(self) -> str:
        token = self._take()
        char = _CHARACTERS.get(token[1:], "?") if token[:1] == "\\" else token
        if len(char) != 1 or char not in "()[]{}⟨⟩⌊⌋⌈⌉|‖<>/.":
            raise NotUnderstoodError
        return {".": "", "<": "⟨", ">": "⟩"}.get(char, char)

    def _negated(self) -> Atom:
        relation = self._argument()
        if relation[0] not in ("mo", "mi"):
            raise NotUnderstoodError
        struck = unicodedata.normalize("NFC", relation[2].replace("|", "∣") + "\u0338")
        return Atom(h("mo", struck), "relation")

    def _in_font(self, name: str) -> Atom:
        self._match(_STAR)
        outer, self._font = self._font, "" if name in symbols.GROUPS else name
        node = self._argument()
        self._font = outer
        if name in ("operatorname", "mathop"):
            return Atom(node, "function")
        node = h("mrow.bold", node) if name in symbols.BOLD else node
        return Atom(node, "word" if name == "mathrm" else "value")

    def _text(self, name: str) -> list[Atom]:
        """Words, and the formulas and commands among them."""
        self._expect("{")
        atoms: list[Atom] = []
        braces = 1
        while braces:
            if words := self._match(_TEXT):
                atoms.append(Atom(h("mtext", re.sub(r"[\s~]+", "\xa0", words[0])), "word"))
            elif (token := self._peek()) in ("{", "}"):
                braces += 1 if self._take() == "{" else -1
            elif token in ("$", "\\("):
                closing = "$" if self._take() == "$" else "\\)"
                atoms.append(Atom(row(self._atoms(until=closing))))
                self._expect(closing)
            else:
                atoms += self._next()
        return [Atom(h("mrow.bold", row(atoms)), "word")] if name in symbols.BOLD else atoms

    def _environment(self) -> list[Atom]:
        name = self._raw_argument()
        if name.removesuffix("*") not in symbols.ENVIRONMENTS:
            raise NotUnderstoodError
        kind, opening, closing = symbols.ENVIRONMENTS[name.removesuffix("*")]
        layout = self._raw_argument() if name.startswith(("array", "alignat")) else ""
        rows = self._rows()
        self._expect("\\end")
        if self._raw_argument() != name:
            raise NotUnderstoodError
        table = self._table(rows, kind, re.sub(r"\{[^{}]*\}|[^lcr|]", "", layout))
        return [Atom(_fenced(opening, row(table), closing))] if opening else table

    def _rows(self) -> _Rows:
        rows: _Rows = []
        while True:
            ruled = False
            while self._match(_RULE):
                ruled = True
            cells = [self._atoms()]
            while self._peek() == "&":
                self._take()
                cells.append(self._atoms())
            if any(cells):
                rows.append((ruled, cells))
            if self._peek() not in ("\\\\", "\\newline"):
                return rows
            self._take()
            self._match(_ROW_GAP)

    def _table(self, rows: _Rows, kind: str, layout: str = "") -> list[Atom]:
        if len(rows) <= 1 and kind in ("aligned", "lines"):
            return [atom for _, cells in rows for atoms in cells for atom in atoms]
        classes = [
            _COLUMNS[align] + (".barred" if bar else "")
            for align, bar in re.findall(r"([lcr])(\|?)", layout)
        ]
        lines = [
            h(
                "mtr.ruled" if ruled else "mtr",
                *(
                    h(
                        "mtd" + "".join(classes[at : at + 1]),
                        cell(atoms, kind == "aligned" and at % 2 == 1),
                    )
                    for at, atoms in enumerate(cells)
                ),
            )
            for ruled, cells in rows
        ]
        style = "true" if kind in ("aligned", "lines") else None
        return [Atom(h(f"mtable.{kind}", *lines, displaystyle=style))]


def _symbol(name: str) -> Atom | None:
    """What a command that takes no argument stands for."""
    if name in ("lvert", "lVert"):
        return Atom(upright(_CHARACTERS[name]), "open")
    if name in ("rvert", "rVert"):
        return Atom(upright(_CHARACTERS[name]), "close")
    if name in _CHARACTERS:
        return character(_CHARACTERS[name])
    if name in symbols.UPRIGHT:
        return Atom(upright(symbols.UPRIGHT[name]))
    if name in symbols.SPACES:
        return Atom(space(symbols.SPACES[name]), "space")
    if name in symbols.FUNCTIONS:
        return Atom(upright(name), "function")
    if name in symbols.LIMITS or name in symbols.SUMS:
        sign = symbols.SUMS.get(name, name)
        return Atom(h("mo", sign, movablelimits="true", lspace="0", rspace="0"), "function")
    if name in symbols.INTEGRALS:
        return Atom(h("mo", symbols.INTEGRALS[name], lspace="0", rspace="0"), "function")
    if name in ("mod", "bmod"):
        return Atom(h("mo", "mod", lspace="0.3em", rspace="0.3em"), "operator")
    return None


def _fenced(opening: str, inner: Node, closing: str) -> Node:
    left = bracket(opening, opening=True, stretchy=True) if opening else None
    right = bracket(closing, opening=False, stretchy=True) if closing else None
    return h("mrow", left, inner, right)


def _binomial(above: Node, below: Node) -> Node:
    return _fenced("(", h("mfrac", above, below, linethickness="0"), ")")


def _in_alphabet(char: str, font: str) -> str:
    letter = f"{symbols.ALPHABETS[font]} {'CAPITAL' if char.isupper() else 'SMALL'} {char.upper()}"
    for name in (f"MATHEMATICAL {letter}", letter):  # ℝ's Unicode name lacks "MATHEMATICAL"
        with suppress(KeyError):
            return unicodedata.lookup(name)
    return char
