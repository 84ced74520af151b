"""View nodes written out as HTML, Markdown or terminal text."""

from __future__ import annotations
