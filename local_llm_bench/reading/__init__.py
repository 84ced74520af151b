"""What a text settles on. The number and choice readers never see the expected value."""

from __future__ import annotations
