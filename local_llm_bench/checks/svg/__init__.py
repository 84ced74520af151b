"""Read an SVG that a model wrote, without drawing it. See docs/shipped-suites.md."""

from __future__ import annotations
