"""What a model's page may load, both when it is tested and when it is played."""

from __future__ import annotations

OFFLINE = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data: blob:; worker-src 'none'; "
    "style-src 'unsafe-inline'; img-src data: blob:; media-src data: blob:; font-src data:; "
    "base-uri 'none'"
)
