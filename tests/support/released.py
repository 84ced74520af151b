"""What the first release stored, and fakes of the models that it was run with."""

import json

from tests.support.data import ROOT
from tests.support.fake_ollama import FakeModel

SAVED = ROOT / "tests/saved/1"
FOLDER = SAVED / "folder"  # laid out like a runs folder


def stored(path):
    """A JSON file's content, or a journal's first line, without help from the product."""
    data = path.read_bytes()
    return json.loads(data.partition(b"\n")[0] if path.suffix == ".journal" else data)


def models_of(record):
    """Fakes that pass for the models which a record was made with."""
    return [
        FakeModel(
            model["name"],
            model["size"],
            tuple(model["capabilities"]),
            model["max_context"],
            model["temperature"],
            model["system_prompt"],
            quantization=model["quantization"],
            digest=model["digest"],
        )
        for model in record["setup"]["models"].values()
    ]


def keeps(now, then):
    """Whether all that was saved is still there. Later versions may add keys."""
    if isinstance(then, dict):
        return all(key in now and keeps(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(keeps, now, then))
    return now == then
