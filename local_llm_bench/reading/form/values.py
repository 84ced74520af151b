"""When two values of a field are the same, and which value most readers gave."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from local_llm_bench.base.errors import InputError
from local_llm_bench.reading.dates import date_key, written_dates

KINDS = {"text": "Text", "number": "Number", "date": "Date", "money": "Money", "list": "List"}

_NOT_THERE = (
    r"[\W_]{0,4}(?:(?:none|null|nil|n/?a|unknown|(?:left )?(?:empty|blank)|missing|unspecified)"
    r"(?:[\W_]*$| [(–—-]| (?:given|listed|shown|found|provided)\b)"
    r"|(?:there (?:is|was|are) )?(?:not|no(?: \w+){1,3}) (?:\w+ly )?(?:on the|in the|available"
    r"|applicable|found|given|included|indicated|listed|mentioned|present|printed|provided|shown"
    r"|specified|stated|visible)\b|there (?:is|was|are) no\b)"
)
_AMOUNT = r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"


class Field(NamedTuple):
    name: str
    kind: str = "text"


def label_key(name: str) -> str:
    """Equal for "Store name", "store_name" and "storeName"."""
    return re.sub(r"[\W_]", "", name).casefold()


def check_names(fields: Sequence[Field]) -> None:
    """Raise InputError unless each field can be told by its label in a reply."""
    keys = Counter(label_key(field.name) for field in fields)
    for name, _ in fields:
        if not label_key(name) or len(name) > 60 or not name.isprintable():
            raise InputError(f"{name[:60]!r} cannot name a field. Use a few words, on one line.")
        if keys[label_key(name)] > 1:
            raise InputError(f"The field {name!r} is listed twice. Remove one.")


def normalise(field: Field, value: str) -> str | None:
    """A key that is equal for equal values: "" when it is left empty, None when not of its kind."""
    value = unicodedata.normalize("NFKC", value).strip()
    words = _text_key(value)
    if not words or words == _text_key(f"no {field.name}") or re.match(_NOT_THERE, value, re.I):
        return ""
    if field.kind == "date":
        return date_key(value)
    if field.kind == "list":
        return ";".join(sorted(filter(None, map(_text_key, list_items(value)))))
    return words if field.kind == "text" else _amount_key(value)


def list_items(value: str) -> list[str]:
    return re.split(r"[;\n]|,(?!\d)", value)


def is_among(field: Field, key: str, text: str) -> bool:
    """Whether a value, given as its key, stands somewhere in a longer text."""
    if field.kind == "date":
        return key in written_dates(text).values()
    if field.kind in ("number", "money"):
        return key.lstrip("-") in map(_plain_number, re.findall(_AMOUNT, text))
    said = _text_key(text)
    return all(item in said for item in key.split(";"))


def commonest(field: Field, values: Iterable[str | None]) -> tuple[list[str], int]:
    """The most common value as first spelled (several in a tie), and how many gave it.

    Leaving the field empty is a vote. None, or a value that is not of the field's kind, is not.
    """
    spellings: dict[str, list[str]] = {}
    for value in values:
        if value is not None and (key := normalise(field, value)) is not None:
            spellings.setdefault(key, []).append(value if key else "")
    most = max(map(len, spellings.values()), default=0)
    return [same[0] for same in spellings.values() if len(same) == most], most


def _text_key(value: str) -> str:
    """Without case, spacing and punctuation, but for an email address's and a decimal point."""
    value = value.casefold()
    if "@" in value:
        return "".join(value.split()).strip(".,;<>")
    points = [match.start() + 1 for match in re.finditer(r"\d[.,](?=\d)", value)]
    decimal_point = points[0] if len(points) == 1 else None
    return "".join(
        "." if place == decimal_point else c
        for place, c in enumerate(value)
        if place == decimal_point or unicodedata.category(c)[0] not in "PZC"
    )


def _amount_key(value: str) -> str | None:
    """The one number in the value. Its currency or unit, and a remark in brackets, are ignored."""
    outside = re.sub(r"\([^()]*\)", "", value)
    text = outside if re.search(r"\d", outside) else value
    amounts = {_plain_number(written) for written in re.findall(_AMOUNT, text)}
    if len(amounts) != 1:
        return None
    (amount,) = amounts
    negative = re.search(r"(?<!\w)[-−–](?:[^\w\s] ?|[A-Z]{2,3} ?)?\.?\d|[A-Z]{2}-\d", text)
    return f"-{amount}" if negative and amount not in (None, "0") else amount


def _plain_number(written: str) -> str | None:
    """1,234.50 and 1.234,5 are both 1234.5. A lone comma before three digits marks thousands."""
    written = re.sub("[ '’]", "", written)
    if re.fullmatch(r"[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3}){2,})", written):
        return re.sub("[.,]", "", written)
    point = max(written.rfind("."), written.rfind(","))
    whole, fraction = (written, "") if point < 0 else (written[:point], written[point + 1 :])
    if point >= 0 and written[point] in whole:
        return None
    whole, fraction = re.sub("[.,]", "", whole).lstrip("0") or "0", fraction.rstrip("0")
    return f"{whole}.{fraction}" if fraction else whole
