"""Our dataclasses to JSON and back. Each is tagged with its class, so no annotation is needed.

Unlike pickle, reading imports nothing and calls nothing. It is for caches, not for records.
"""

from __future__ import annotations

import dataclasses
import functools
import json
import sys
from typing import Any

_TAG = "\0"
_OURS = f"{__name__.partition('.')[0]}."
_PLAIN = (str, int, float, bool, type(None))
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset, dict)}


def pack(value: object) -> bytes:
    """An object that is held in several places is written once."""
    numbers: dict[int, int] = {}

    def tagged(item: Any) -> Any:
        kind = type(item)
        if kind in _PLAIN:
            return item
        if kind is list:
            return [tagged(each) for each in item]
        if kind is dict and all(type(key) is str and key != _TAG for key in item):
            return {key: tagged(each) for key, each in item.items()}
        if kind in _COLLECTIONS.values():
            items = item.items() if kind is dict else item
            return {_TAG: kind.__name__, "items": [tagged(each) for each in items]}
        if id(item) in numbers:
            return {_TAG: numbers[id(item)]}
        name = f"{kind.__module__}:{kind.__qualname__}"
        _dataclass(name)
        fields = {key: tagged(each) for key, each in vars(item).items()}
        numbers[id(item)] = len(numbers)  # after its parts, which is the order of reading
        return {_TAG: name, **fields}

    return json.dumps(tagged(value), separators=(",", ":")).encode()


def unpack(data: bytes) -> Any:
    """Raises ValueError for anything that `pack` did not write."""
    made: list[object] = []

    def build(fields: dict[str, Any]) -> Any:
        tag = fields.pop(_TAG, None)
        if tag is None:
            return fields
        if type(tag) is int:
            return made[tag]
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](fields["items"])
        made.append(object.__new__(_dataclass(tag)))
        vars(made[-1]).update(fields)
        return made[-1]

    try:
        return json.loads(data, object_hook=build)
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(error) from None


@functools.cache
def _dataclass(name: str) -> type:
    module, _, own_name = name.partition(":")
    kind = getattr(sys.modules.get(module), own_name, None) if module.startswith(_OURS) else None
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        raise TypeError(f"{name} is not one of our dataclasses")
    return kind
