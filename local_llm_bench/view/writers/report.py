"""A view as a whole file: standalone HTML, or Markdown."""

from __future__ import annotations

import base64
import hashlib
from dataclasses import dataclass

from local_llm_bench.base.errors import NotFoundError, reading_saved
from local_llm_bench.base.nodes import Node, h
from local_llm_bench.base.paths import STATIC
from local_llm_bench.records.photos import PhotoStore, media_type
from local_llm_bench.view.writers.html import to_html
from local_llm_bench.view.writers.markdown import to_markdown

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
{title}
<style>{style}</style>
</head>
<body class="report"><main>{body}</main></body>
</html>
"""


@dataclass
class Report:
    title: str
    view: Node

    def html(self, photo_store: PhotoStore) -> str:
        """One file, with its photos inside. It has no script and loads nothing."""

        def embedded(source: str) -> str | None:
            photo_id = source.rpartition("/")[2]
            try:
                data = base64.b64encode(photo_store.read(photo_id)).decode()
            except NotFoundError:
                return None
            return f"data:{media_type(photo_id)};base64,{data}"

        with reading_saved(self.title):
            title, body = to_html(h("title", self.title)), to_html(self.view, embedded)
        return _PAGE.format(policy=content_policy(), title=title, style=_style(), body=body)

    def markdown(self) -> str:
        with reading_saved(self.title):
            return to_markdown([self.view])


def content_policy() -> str:
    digest = base64.b64encode(hashlib.sha256(_style().encode()).digest()).decode()
    return f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'"


def _style() -> str:
    return (STATIC / "run.css").read_text(encoding="utf-8")
