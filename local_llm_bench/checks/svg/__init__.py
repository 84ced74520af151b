"""Read an SVG that a model wrote, without drawing it. See docs/apps.md."""

from __future__ import annotations
