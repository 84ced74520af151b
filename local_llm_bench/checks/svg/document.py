"""An SVG's elements, parsed within fixed bounds and without entities."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from local_llm_bench.records.case import UngradableError

NAMESPACE = "http://www.w3.org/2000/svg"
MOST_CHARACTERS = 500_000
MOST_DEPTH = 64
MOST_ELEMENTS = 20_000  # counting every copy that `use` makes

_OUTSIDE = re.compile(r"""@import|url\([\s'"]{0,9}(?![\s'"]|#|data:)""", re.IGNORECASE)


class UnreadableError(Exception):
    """The drawing's own fault. The message completes "the SVG …"."""


def beyond_bounds(how: str) -> UngradableError:
    return UngradableError(f"the SVG {how}, so it is not read")


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    children: list[Element] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


@dataclass
class Document:
    elements: list[Element]  # in the order written, so the root comes first
    by_id: dict[str, Element]

    @property
    def root(self) -> Element:
        return self.elements[0]

    def inside(self, element: Element) -> list[Element]:
        """Its children, or what a `use` copies."""
        if element.tag != "use":
            return element.children
        copied = self.by_id.get(element.attributes.get("href", "").removeprefix("#"))
        return [copied] if copied else []

    def style_sheet(self) -> str:
        return "".join(text for each in self.elements if each.tag == "style" for text in each.text)

    def dependency(self) -> str | None:
        """Why the file would not stand alone as a picture."""
        if self.root.attributes.get("xmlns") != NAMESPACE:
            return "lacks the SVG xmlns, so a browser will not draw the file"
        if any(each.tag == "script" for each in self.elements):
            return "has a script"
        drawn = [each.attributes for each in self.elements if each.tag != "a"]
        links = [attributes.get("href", "#") for attributes in drawn]
        styles = [self.style_sheet(), *(text for each in drawn for text in each.values())]
        is_outside = any(not link.startswith(("#", "data:")) for link in links)
        return "loads another file" if is_outside or any(map(_OUTSIDE.search, styles)) else None


def parse(source: str) -> Document:
    if len(source) > MOST_CHARACTERS:
        raise beyond_bounds(f"is over {MOST_CHARACTERS:,} characters")
    document = Document([], {})
    unclosed = [Element("", {})]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(unclosed) > MOST_DEPTH:
            raise beyond_bounds(f"is nested more than {MOST_DEPTH} deep")
        if "xlink:href" in attributes:
            attributes.setdefault("href", attributes["xlink:href"])
        element = Element(tag, attributes)
        unclosed[-1].children.append(element)
        unclosed.append(element)
        document.elements.append(element)
        if "id" in attributes:
            document.by_id.setdefault(attributes["id"], element)

    def refuse_subset(name: str, system: str | None, public: str | None, has_subset: int) -> None:
        if has_subset:
            raise UnreadableError("declares entities or other rules in its DOCTYPE")

    parser = expat.ParserCreate("utf-8")
    parser.StartDoctypeDeclHandler = refuse_subset
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: unclosed.pop()
    parser.CharacterDataHandler = lambda text: unclosed[-1].text.append(text)
    data = source.encode(errors="replace")
    try:
        parser.Parse(data, True)
        # Once more as a browser reads it, to which an undeclared prefix is an error.
        expat.ParserCreate("utf-8", " ").Parse(data, True)
    except expat.ExpatError as error:
        raise UnreadableError(f"is not well-formed XML ({error})") from None
    _bound_copies(document)
    return document


def _bound_copies(document: Document) -> None:
    """A few nested `use` elements can stand for billions of shapes, or for themselves."""
    waiting: list[tuple[Element, tuple[int, ...]]] = [(document.root, ())]
    found = 1
    while waiting:
        element, above = waiting.pop()
        inside = document.inside(element)
        found += len(inside)
        if id(element) in above:
            raise UnreadableError("holds a copy of itself")
        if len(above) >= MOST_DEPTH:
            raise beyond_bounds(f"is nested more than {MOST_DEPTH} deep")
        if found > MOST_ELEMENTS:
            raise beyond_bounds(f"has more than {MOST_ELEMENTS:,} elements")
        above = (*above, id(element))
        waiting += [(child, above) for child in inside]
