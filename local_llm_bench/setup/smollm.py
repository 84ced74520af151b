"""SmolLM2 from Hugging Face, imported with the requests that `ollama create` makes.

Making them here needs no `ollama` program, so an Ollama in a container is served too.
"""

from __future__ import annotations

import contextlib
import http.client
import shutil
from pathlib import Path

from local_llm_bench.backends.transport import (
    IDLE_TIMEOUT,
    Address,
    ServerError,
    Transport,
    error_text,
)
from local_llm_bench.setup import huggingface
from local_llm_bench.setup.support import (
    Progress,
    Say,
    SetupError,
    downloads_folder,
    megabytes,
    require_model_space,
    require_space,
)

MODELS = {
    "smollm2:135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2:360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "smollm2:1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
}
FILES = (
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "tokenizer.json",
    "model.safetensors",
)
CHATML = {
    "template": (
        "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n"
        "{{ end }}<|im_start|>assistant\n"
    ),
    # The models' own template adds this when a chat brings no system message.
    "system": "You are a helpful AI assistant named SmolLM, trained by Hugging Face",
    "parameters": {"stop": ["<|im_start|>", "<|im_end|>"]},
}
COPIES_WHILE_IMPORTING = 3  # the upload, a scratch file and the converted model


def install(address: Address, name: str, say: Say) -> None:
    files = huggingface.describe(MODELS[name], FILES)
    size = sum(file.size for file in files)
    folder = downloads_folder() / MODELS[name].partition("/")[2]
    folder.mkdir(parents=True, exist_ok=True)
    to_come = size - sum(path.stat().st_size for path in folder.iterdir())
    require_space(folder, to_come, name)
    require_model_space(address, to_come + size * COPIES_WHILE_IMPORTING, name)  # may be one disk

    say(f"Downloading {MODELS[name]} ({megabytes(size)}).")
    progress, finished, digests = Progress(name, size, say), 0, {}

    def show(held: int) -> None:
        progress.show(finished + held)

    for file in files:
        digests[file.name] = f"sha256:{huggingface.download(file, folder, show)}"
        finished += file.size

    say(f"Importing it as {name}.")
    try:
        _Importer(address).create(name, folder, digests)
    except ServerError as error:
        raise SetupError(
            f"Ollama could not import {name}: {str(error).rstrip('.')}. The download is kept in "
            f"{folder}. Run it again, or run --setup alone for models from Ollama's library."
        ) from None
    shutil.rmtree(folder)


class _Importer(Transport):
    def create(self, name: str, folder: Path, digests: dict[str, str]) -> None:
        for file, digest in digests.items():
            self._upload(folder / file, digest)
        reply = {}
        for line in self.lines("/api/create", {"model": name, "files": digests, **CHATML}):
            reply = self.decode(line)
        if reply.get("status") != "success":
            raise ServerError(error_text(reply.get("error") or "its reply ended early"))

    def _upload(self, path: Path, digest: str) -> None:
        route = f"{self.address.prefix}/api/blobs/{digest}"
        with contextlib.closing(self._connect()) as connection, path.open("rb") as source:
            try:
                connection.sock.settimeout(IDLE_TIMEOUT)
                # Sent a file that it has already, Ollama hangs up in the middle.
                connection.request("HEAD", route)
                with connection.getresponse() as response:
                    if response.status == http.client.OK:
                        return
                connection.request("POST", route, source, {"Content-Length": path.stat().st_size})
                with connection.getresponse() as response:
                    if response.status not in (http.client.OK, http.client.CREATED):
                        raise self._refusal(response)
            except (OSError, http.client.HTTPException):
                raise ServerError(f"the connection was cut while sending {path.name}") from None
