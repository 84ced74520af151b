"""Files that released versions saved, from real models. Every later version must open them whole.

They are never edited or made again. A new format gets a folder of its own.
"""

import json

import pytest

import report
from local_llm_bench.harness.result import Result
from local_llm_bench.record import Run
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import read_record, to_json
from modes import MODES
from tests.support.data import FILES, SAVED
from tests.support.released import keeps


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(SAVED)))
def test_it_opens_whole_and_can_be_reported(path):
    record = read_record(Result if path.parent.name == "harness" else Run, path)
    assert keeps(json.loads(to_json(record)), json.loads(path.read_bytes()))
    written = report.file_report(path)
    assert record.chain[0].model in written.markdown() and record.id in written.html(
        PhotoStore(SAVED)
    )


def test_every_mode_has_one():
    saved = {json.loads(path.read_bytes())["mode"] for path in FILES}
    assert saved >= {mode.name for mode in MODES}
