"""Text as a reader sees it: without Markdown, LaTeX or typographic variants."""

from __future__ import annotations

import re
import unicodedata
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from local_llm_bench.records.case import UngradableError

_Item = TypeVar("_Item")

LONGEST_ANSWER = 100_000  # characters
BOX_OPEN, BOX_CLOSE = "⟦", "⟧"  # what is left of \boxed{...}

_VARIANTS = str.maketrans(
    dict.fromkeys("−‐‑‒–", "-")
    | dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u200b\u2060\ufeff\xad", "")
    | {"⁄": "/"}
    | {
        glyph: " " + unicodedata.normalize("NFKC", glyph).replace("⁄", "/")
        for glyph in "½⅓⅔¼¾⅕⅛⅜⅝⅞"
    }
)
_THIN_GROUP = re.compile(r"(?<=\d)(?:[\xa0\u2009\u202f]|\\[, ]|,\\! ?|\{,\})(?=\d{3}(?!\d))")
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_LATEX = re.compile(r"\\([a-zA-Z]+) ?(\{)?|\\(.)|([{}])", re.DOTALL)
_SHORT_FRACTION = re.compile(r"\\[dt]?frac ?(\d) ?(\d)")
_SIMPLE_FRACTION = re.compile(r"\\[dtc]?frac\{ ?(-?[\d.,]{1,30}) ?\}\{ ?([\d.,]{1,30}) ?\}")
_DEGREES = re.compile(r"\^\{?\\circ\}?")
_SYMBOLS = {
    "times": "×", "cdot": "×", "div": "÷", "approx": "≈", "pi": "π", "sqrt": "√", "infty": "∞",
    "neq": "≠", "ne": "≠", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "pm": "±",
    "left": "", "right": "", "displaystyle": "", "quad": " ", "qquad": " ",
    "Rightarrow": "→", "implies": "→", "rightarrow": "→", "therefore": "therefore",
}  # fmt: skip
_ESCAPES = {"(": "", ")": "", "[": " ", "]": " ", ",": " ", ";": " ", "!": "", "\\": "\n"}
_WRAPPERS = ("text", "math", "mbox", "operatorname", "bold", "underline")
_INLINE = re.compile(
    r"^ {0,3}```[\w+-]*$|`+|\$(?![-.]?\d)|</?(?:b|i|u|em|strong|p|code)>"
    r"|<<[^<>=\n]{1,80}=[^<>\n]{1,80}>>"
    r"|~~[^~\n]{1,200}~~|(?<!\w)_{1,2}(?=[^\W_])|(?<=[^\s_])_{1,2}(?!\w)|(?<=[A-Z])_(?=\d)",
    re.MULTILINE,
)
_ANSWER_TAG = re.compile(r"<(/)?(?:final[_ ]?)?answer>|<\|(?:begin|(end))_of_box\|>", re.I)
_CURRENCY_CODE = re.compile(r"\b(?:USD|EUR|GBP|JPY|INR|CHF|Rs\.?)(?=\d)")
_STARS = re.compile(r"\*+")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)")
_LINE_MARK = re.compile(r"^[ \t]*(?:(?:#{1,6}|>|[-*+•])[ \t]+)+", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^[ \t]*\(?(\d{1,3})[.)][ \t]+(?=\S)", re.MULTILINE)
_SPACES = re.compile(r"[ \t]{2,}|\t")
_ACCENTS = re.compile("[\u0300-\u036f]")


def plain(text: str) -> str:
    """The text without its markup. Lines are kept; list markers are not."""
    if "\\" in text or "{,}" in text or not text.isascii():
        text = _THIN_GROUP.sub(",", text)
    if not text.isascii():
        text = _SUPERSCRIPT.sub(r"^\g<0>", text.translate(_VARIANTS))
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if "\\" in text:
        text = _without_latex(text)
    text = _ANSWER_TAG.sub(lambda tag: BOX_CLOSE if tag[1] or tag[2] else BOX_OPEN, text)
    text = _INLINE.sub("", text.replace("\r\n", "\n"))
    text = _LINE_MARK.sub("", text.replace("->", "→").replace("=>", "→"))
    text = _CURRENCY_CODE.sub(r"\g<0> ", text)
    if "*" in text:
        text = _STARS.sub(_star, text)
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "\n" in text:
        text = _without_list_numbers(text)
    return _SPACES.sub(" ", text).strip()


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))


def squeezed(text: str) -> str:
    """Letters and digits only, in lower case."""
    return "".join(filter(str.isalnum, unaccented(text).casefold()))


def within_reach(answer: str) -> str:
    """The answer, unless it is too long to read in full. Skipping a part could skip its result."""
    if len(answer) > LONGEST_ANSWER:
        raise UngradableError(
            f"an answer of over {LONGEST_ANSWER:,} characters is too long to read"
        )
    return answer


def abridged(text: str, head: int = 4_000, tail: int = 12_000) -> str:
    """The two ends of a very long prompt, which is where its question is stated."""
    if len(text) <= head + tail:
        return text
    return text[:head].rpartition(" ")[0] + "\n\n" + text[-tail:].partition(" ")[2]


def ends(items: Iterable[_Item], count: int) -> list[_Item]:
    """The first and the last `count`, which bounds the work on a text that repeats itself."""
    rest = iter(items)
    return [*islice(rest, count), *deque(rest, maxlen=count)]


def _star(match: re.Match[str]) -> str:
    """Asterisks are emphasis, unless they multiply or raise."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    between_terms = (before.isdigit() or before == ")") and (after.isdigit() or after == "(")
    if between_terms or before == after == " ":
        return {"*": "×", "**": "^" if between_terms else ""}.get(match[0], "")
    return ""


def _without_list_numbers(text: str) -> str:
    """Only numbers that count up are markers: "391. That is because" opens with its answer."""
    numbers = {int(number) for number in _LIST_NUMBER.findall(text)}

    def unless_marker(match: re.Match[str]) -> str:
        number = int(match[1])
        return "" if number - 1 in numbers or number + 1 in numbers else match[0]

    return _LIST_NUMBER.sub(unless_marker, text) if len(numbers) > 1 else text


def _without_latex(text: str) -> str:
    closers: list[str] = []

    def replace(match: re.Match[str]) -> str:
        command, opens, escaped, brace = match.groups()
        if escaped:
            return _ESCAPES.get(escaped, escaped)
        if brace == "}":
            return closers.pop() if closers else ""
        if not (brace or opens):
            return _SYMBOLS.get(command, command) + (" " if match[0][-1] == " " else "")
        opener, closer = _group(command or "")
        closers.append(closer)
        return opener

    text = _SIMPLE_FRACTION.sub(r" \1/\2", _SHORT_FRACTION.sub(r" \1/\2", text))
    return _LATEX.sub(replace, _DEGREES.sub("°", text.replace("-\\frac{", "\\frac{-")))


def _group(command: str) -> tuple[str, str]:
    """What to write for the braces that follow a command."""
    if command in ("boxed", "fbox"):
        return BOX_OPEN, BOX_CLOSE
    if command.startswith(_WRAPPERS):
        return "", ""
    if command.endswith("frac"):
        return "(", ")/"
    return _SYMBOLS.get(command, command) + "(", ")"
