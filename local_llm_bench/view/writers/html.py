"""View nodes as HTML. Text is always escaped, and nothing written can reach the network."""

from __future__ import annotations

import re
from collections.abc import Callable
from html import escape

from local_llm_bench.base.nodes import ATTRIBUTE_PREFIXES, ATTRIBUTES, TAGS, Node

_VOID = frozenset({"br", "hr", "img", "input"})
_EATS_FIRST_NEWLINE = frozenset({"pre", "textarea"})
_NAME = re.compile(r"[a-z][a-z0-9-]*")
_ADDRESSES = {
    "href": re.compile(r"#.*"),
    "src": re.compile(r"data:image/(?:png|jpeg|webp|svg\+xml);base64,[A-Za-z0-9+/=]*"),
}
_UNWRITABLE = re.compile(r"[\x00\ud800-\udfff]")
# A browser reads a bare carriage return as a newline, and a terminal obeys the rest of these.
_BY_NUMBER = re.compile(r"[\x01-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def to_html(node: Node, images: Callable[[str], str | None] | None = None) -> str:
    """Write a node, raising ValueError for a tag, attribute or address that is not allowed.

    `images` turns an image's `src` into a data URL, or into None to show its alt text instead.
    NUL and lone surrogates, which HTML cannot hold, become U+FFFD.
    """
    if isinstance(node, str):
        return _escape(node, quote=False)
    tag, attributes, *children = node
    if tag not in TAGS:
        raise ValueError(f"The tag {tag!r} is not allowed in a view.")
    if attributes.get("data-only") == "page":
        return ""
    if images and "src" in attributes and not attributes["src"].startswith("data:"):
        source = images(attributes["src"])
        if source is None:
            return to_html(attributes.get("alt", ""))
        attributes = {**attributes, "src": source}
    opening = f"<{tag}{''.join(_attribute(*pair) for pair in attributes.items())}>"
    if tag in _VOID:
        if children:
            raise ValueError(f"The tag {tag!r} cannot have children.")
        return opening
    content = "".join([to_html(child, images) for child in children])
    if tag in _EATS_FIRST_NEWLINE and content.startswith("\n"):
        content = "\n" + content
    return f"{opening}{content}</{tag}>"


def _attribute(name: str, value: str) -> str:
    if name not in ATTRIBUTES and not (
        name.startswith(ATTRIBUTE_PREFIXES) and _NAME.fullmatch(name)
    ):
        raise ValueError(f"The attribute {name!r} is not allowed in a view.")
    if name in _ADDRESSES and not _ADDRESSES[name].fullmatch(value):
        raise ValueError(f"The {name} {value[:60]!r} points outside the document.")
    return f' {name}="{_escape(value, quote=True)}"'


def _escape(text: str, quote: bool) -> str:
    text = _UNWRITABLE.sub("\ufffd", escape(text, quote))
    return _BY_NUMBER.sub(lambda found: f"&#{ord(found[0])};", text)
