"""Try out a page that a model wrote, in an installed Chrome, Chromium or Edge. See docs/apps.md."""

from __future__ import annotations
