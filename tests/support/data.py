"""Files that releases saved, and public data sets, which are read in place and never committed."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("LLM_BENCH_DATA") or ROOT.parent / "shared" / "data")
SAVED = ROOT / "tests" / "saved"
FILES = sorted([*SAVED.glob("*/*.json"), *SAVED.glob("*/harness/*.json")])


def shared_data(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"{name} is not here; set LLM_BENCH_DATA to the folder that holds it")
    return path
