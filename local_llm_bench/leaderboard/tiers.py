"""Size tiers. They label and filter rows, and never move one."""

from __future__ import annotations

import re
from collections.abc import Iterable

from local_llm_bench.backends.interface import ModelInfo

# Billions of parameters, from and to.
TIERS = {
    "Micro": (0, 1),
    "Small": (2, 4),
    "Medium": (7, 8),
    "Large": (13, 14),
    "XL": (30, 40),
    "Flagship": (70, float("inf")),
}
NO_TIER = "unknown"
_SIZE = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?([KMBT])")
_BILLIONS = {"K": 1e-6, "M": 1e-3, "B": 1, "T": 1e3}


def tier_of(models: Iterable[ModelInfo]) -> str | None:
    """The tier nearest to the largest of them; None unless every size is known."""
    sizes = [_billions(model) for model in models]
    if not sizes or not all(sizes):
        return None
    size = max(filter(None, sizes))
    return min(TIERS, key=lambda name: max(TIERS[name][0] - size, size - TIERS[name][1]))


def _billions(model: ModelInfo) -> float | None:
    if model.parameter_count and model.parameter_count > 0:
        return model.parameter_count / 1e9
    found = _SIZE.fullmatch((model.parameter_size or "").strip().upper())
    return float(found[1]) * _BILLIONS[found[2]] if found else None
