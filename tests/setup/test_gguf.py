"""The converted file, read back by GGUF's specification."""

import io
import math
import struct

import pytest

from local_llm_bench.setup import gguf
from tests.support.checkpoint import WIDTH, checkpoint_files


def read_gguf(data):
    source = io.BytesIO(data)

    def take(code):
        return struct.unpack(f"<{code}", source.read(struct.calcsize(f"<{code}")))

    def value(kind):
        if kind == 8:
            return source.read(*take("Q")).decode()
        if kind == 9:
            inner, count = take("IQ")
            return [value(inner) for _ in range(count)]
        return take({4: "I", 5: "i", 6: "f", 7: "?"}[kind])[0]

    magic, version, tensor_count, key_count = take("4sIQQ")
    assert (magic, version) == (b"GGUF", 3)
    keys = {value(8): value(*take("I")) for _ in range(key_count)}
    listed = [(value(8), take(f"{take('I')[0]}Q"), *take("IQ")) for _ in range(tensor_count)]
    start, tensors = math.ceil(source.tell() / 32) * 32, {}
    for name, shape, kind, offset in listed:
        assert offset % 32 == 0
        source.seek(start + offset)
        tensors[name] = shape, take(f"{math.prod(shape)}{'fe'[kind]}")
    return keys, tensors


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    for name, data in checkpoint_files().items():
        (folder / name).write_bytes(data)
    gguf.convert(folder, folder / "model.gguf")
    return read_gguf((folder / "model.gguf").read_bytes())


def test_the_tokenizer_and_the_sizes_carry_over(converted):
    keys, _ = converted
    assert keys["tokenizer.ggml.tokens"] == ["<|im_end|>", "a", "Ġa"]
    assert keys["tokenizer.ggml.token_type"] == [3, 1, 1]
    assert keys["tokenizer.ggml.merges"] == ["Ġ a"]
    assert keys["tokenizer.ggml.add_bos_token"] is False
    assert keys["llama.rope.dimension_count"] == 4
    assert repr(keys["llama.rope.freq_base"]) == "100000.0"


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("blk.0.attn_q.weight", [0, 2, 1, 3, 4, 6, 5, 7]),
        ("blk.0.attn_k.weight", [0, 2, 1, 3]),
        ("blk.0.attn_v.weight", [0, 1, 2, 3]),
        ("token_embd.weight", [0, 1, 2]),
        ("blk.11.ffn_up.weight", list(range(100))),
    ],
)
def test_only_rotary_rows_change_places(converted, name, rows):
    shape, values = converted[1][name]
    assert (shape, list(values[::WIDTH])) == ((WIDTH, len(rows)), rows)


def test_matrices_are_brought_into_f16s_range_and_norms_stay_exact(converted):
    _, tensors = converted
    assert tensors["blk.0.ffn_down.weight"][1] == (-0.375, 2.0**-20, 0, -65504)
    assert tensors["output_norm.weight"][1] == (1.5, 2.0**-40, -(2.0**20))
