"""A checkpoint laid out as SmolLM2's are, with a few small tensors."""

import json
import math
import struct

WIDTH = 8  # two heads of four


def _by_row(rows):
    """Every value of a row is that row's number."""
    return [rows, WIDTH], [float(row) for row in range(rows) for _ in range(WIDTH)]


TENSORS = {
    "model.embed_tokens.weight": _by_row(3),
    "model.layers.0.self_attn.q_proj.weight": _by_row(8),
    "model.layers.0.self_attn.k_proj.weight": _by_row(4),
    "model.layers.0.self_attn.v_proj.weight": _by_row(4),
    "model.layers.11.mlp.up_proj.weight": _by_row(100),
    "model.layers.0.mlp.down_proj.weight": ([1, 4], [-0.375, 2.0**-20, 2.0**-40, -(2.0**20)]),
    "model.norm.weight": ([3], [1.5, 2.0**-40, -(2.0**20)]),
}


def checkpoint_files():
    listed, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (shape, values) in TENSORS.items():
        place = [len(data), len(data) + 2 * math.prod(shape)]
        listed[name] = {"dtype": "BF16", "shape": shape, "data_offsets": place}
        data += b"".join(struct.pack("<f", value)[2:] for value in values)
    header = json.dumps(listed).encode()
    config = {
        "vocab_size": 3,
        "hidden_size": WIDTH,
        "intermediate_size": 100,
        "num_hidden_layers": 12,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "max_position_embeddings": 8192,
        "rms_norm_eps": 1e-5,
        "rope_theta": 100000,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    tokenizer = {
        "added_tokens": [{"id": 0, "content": "<|im_end|>", "special": True}],
        "model": {"vocab": {"Ġa": 2, "<|im_end|>": 0, "a": 1}, "merges": [["Ġ", "a"]]},
    }
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer_config.json": b'{"chat_template": "{{ messages }}"}',
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": struct.pack("<Q", len(header)) + header + data,
    }
