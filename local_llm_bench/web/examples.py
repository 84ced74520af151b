"""Real runs and results that ship with the product, to look at before making any."""

from __future__ import annotations

from typing import Any

from local_llm_bench.base.errors import InputError
from local_llm_bench.base.nodes import Node
from local_llm_bench.base.paths import PACKAGE
from local_llm_bench.records.photos import PhotoStore
from local_llm_bench.records.store import R, Store
from local_llm_bench.view.widgets import notice

FOLDER = PACKAGE / "examples"  # laid out like a runs folder
_PREFIX = "example:"  # a store refuses an id with a colon, so none can be saved among the user's
_LABEL = "This is an example, not one of yours. It was made with tiny models on another machine."


class Examples(Store[R]):
    def __init__(self, kind: type[R], subfolder: str = "") -> None:
        super().__init__(kind, FOLDER / subfolder)

    def open(self, record_id: str) -> R:
        record = super().open(record_id.removeprefix(_PREFIX))
        record.id = _PREFIX + record.id
        return record


def is_example(record_id: str) -> bool:
    return record_id.startswith(_PREFIX)


def refuse_example(record_id: str) -> None:
    if is_example(record_id):
        raise InputError("An example can only be read. Press Run to make your own.")


def example_photos() -> PhotoStore:
    return PhotoStore(FOLDER)


def labelled(view: Any) -> Node:
    tag, attributes, *children = view
    return [tag, {**attributes, "data-example": ""}, notice(_LABEL, "warn"), *children]
