"""Writing a SmolLM2 checkpoint as an F16 GGUF file, which every Ollama imports."""

from __future__ import annotations

import json
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

SOURCE_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors")

_VERSION, _ALIGNMENT = 3, 32
_F32, _F16 = 0, 1
_NORMAL_TOKEN, _CONTROL_TOKEN = 1, 3
_LARGEST_F16 = 65504.0
_TENSOR_NAMES = {
    "embed_tokens": "token_embd",
    "norm": "output_norm",
    "input_layernorm": "attn_norm",
    "q_proj": "attn_q",
    "k_proj": "attn_k",
    "v_proj": "attn_v",
    "o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "gate_proj": "ffn_gate",
    "up_proj": "ffn_up",
    "down_proj": "ffn_down",
}


class _Tensor(NamedTuple):
    name: str  # as GGUF has it
    shape: list[int]
    start: int  # in the safetensors file

    @property
    def kind(self) -> int:
        return _F16 if len(self.shape) > 1 else _F32  # ggml takes norms only as F32

    @property
    def size(self) -> int:
        return math.prod(self.shape) * (2 if self.kind == _F16 else 4)


def convert(folder: Path, target: Path) -> None:
    """Raises ValueError or KeyError for a checkpoint that is not laid out as SmolLM2's are."""
    config, settings, tokenizer = (json.loads((folder / n).read_bytes()) for n in SOURCE_FILES[:3])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    metadata = _model_keys(config, head_size) | _tokenizer_keys(config, settings, tokenizer)
    tensors = _tensors(folder / SOURCE_FILES[3])
    halves = [_as_f16(bits) for bits in range(1 << 16)]
    with (folder / SOURCE_FILES[3]).open("rb") as source, target.open("wb") as out:
        out.writelines(_header(metadata, tensors))
        for tensor in tensors:
            out.write(bytes(-out.tell() % _ALIGNMENT))
            width = tensor.shape[-1]
            for row in _row_order(tensor, head_size):
                source.seek(tensor.start + row * width * 2)
                values = struct.unpack(f"<{width}H", source.read(width * 2))
                if tensor.kind == _F16:
                    out.write(b"".join([halves[bits] for bits in values]))
                else:
                    out.write(struct.pack(f"<{width}I", *(bits << 16 for bits in values)))


def _as_f16(bits: int) -> bytes:
    """A BF16 number is the upper half of an F32."""
    (value,) = struct.unpack("<f", struct.pack("<I", bits << 16))
    return struct.pack("<e", min(max(value, -_LARGEST_F16), _LARGEST_F16))


def _row_order(tensor: _Tensor, head_size: int) -> list[int]:
    """Rotary pairs lie half a head apart in the checkpoint, and side by side in ggml."""
    rows, half = math.prod(tensor.shape[:-1]), head_size // 2
    if not tensor.name.endswith(("attn_q.weight", "attn_k.weight")):
        return list(range(rows))
    firsts = (row for row in range(rows) if row % head_size < half)
    return [row for first in firsts for row in (first, first + half)]


def _tensors(path: Path) -> list[_Tensor]:
    with path.open("rb") as source:
        length = int.from_bytes(source.read(8), "little")
        listed = json.loads(source.read(min(length, path.stat().st_size)))
    listed.pop("__metadata__", None)
    tensors = []
    for name, entry in listed.items():
        if entry["dtype"] != "BF16":
            raise ValueError(f"{name} is {entry['dtype']}, not BF16")
        parts = name.split(".")  # model.layers.3.mlp.up_proj.weight
        block = f"blk.{parts[2]}." if parts[1] == "layers" else ""
        start = 8 + length + entry["data_offsets"][0]
        renamed = f"{block}{_TENSOR_NAMES[parts[-2]]}.{parts[-1]}"
        tensors.append(_Tensor(renamed, entry["shape"], start))
    return tensors


def _model_keys(config: dict[str, Any], head_size: int) -> dict[str, Any]:
    return {
        "general.architecture": "llama",
        "general.file_type": _F16,
        "llama.vocab_size": config["vocab_size"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.block_count": config["num_hidden_layers"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": float(config["rms_norm_eps"]),
        "llama.rope.dimension_count": head_size,
        "llama.rope.freq_base": float(config["rope_theta"]),
    }


def _tokenizer_keys(
    config: dict[str, Any], settings: dict[str, Any], tokenizer: dict[str, Any]
) -> dict[str, Any]:
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    return {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",  # it splits numbers into single digits
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [
            _CONTROL_TOKEN if token in special else _NORMAL_TOKEN for token in tokens
        ],
        "tokenizer.ggml.merges": [m if isinstance(m, str) else " ".join(m) for m in merges],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.chat_template": settings["chat_template"],
    }


def _header(metadata: dict[str, Any], tensors: list[_Tensor]) -> Iterator[bytes]:
    yield b"GGUF" + struct.pack("<IQQ", _VERSION, len(tensors), len(metadata))
    for key, value in metadata.items():
        yield _string(key) + _typed(value)
    offset = 0
    for tensor in tensors:
        rank = len(tensor.shape)
        place = struct.pack(f"<I{rank}QIQ", rank, *reversed(tensor.shape), tensor.kind, offset)
        yield _string(tensor.name) + place
        offset += tensor.size + -tensor.size % _ALIGNMENT


def _typed(value: Any) -> bytes:
    """A value, prefixed with its GGUF type code. llama.cpp wants a list's numbers signed."""
    if isinstance(value, str):
        return struct.pack("<I", 8) + _string(value)
    if isinstance(value, list) and isinstance(value[0], str):
        return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(_string, value))
    if isinstance(value, list):
        return struct.pack(f"<IIQ{len(value)}i", 9, 5, len(value), *value)
    number, code = {int: (4, "I"), float: (6, "f"), bool: (7, "?")}[type(value)]
    return struct.pack(f"<I{code}", number, value)


def _string(text: str) -> bytes:
    data = text.encode()
    return struct.pack("<Q", len(data)) + data
