"""Try out a page that a model wrote, in an installed Chrome, Chromium or Edge."""

from __future__ import annotations
