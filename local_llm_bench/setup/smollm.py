"""SmolLM2 from Hugging Face, imported as GGUF with the requests that `ollama create` makes.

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
from local_llm_bench.setup import gguf, huggingface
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
# The publisher's own GGUF files, in a repository of that name with -GGUF. The 135M has none.
PUBLISHED = {
    "smollm2:360m": "smollm2-360m-instruct-q8_0.gguf",
    "smollm2:1.7b": "smollm2-1.7b-instruct-q4_k_m.gguf",
}
CHATML = {
    "template": (
        "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n"
        "{{ end }}<|im_start|>assistant\n"
    ),
    # The models' own template adds this when a chat brings no system message.
    "system": "You are a helpful AI assistant named SmolLM, trained by Hugging Face",
    "parameters": {"stop": ["<|im_start|>", "<|im_end|>"]},
}
COPIES_WHILE_IMPORTING = 2  # the upload, and one that Ollama may make as it checks it


def install(address: Address, name: str, say: Say) -> None:
    published = _published(name, say)
    files = published or huggingface.describe(MODELS[name], gguf.SOURCE_FILES)
    size = sum(file.size for file in files)
    folder = downloads_folder() / MODELS[name].partition("/")[2]
    folder.mkdir(parents=True, exist_ok=True)
    held = sum(path.stat().st_size for path in folder.iterdir())
    to_come = size * (1 if published else 2) - held
    require_space(folder, to_come, name)
    # Both may be on one disk.
    require_model_space(address, to_come + size * COPIES_WHILE_IMPORTING, name)

    _download(files, folder, name, say)
    weights = folder / files[0].name if published else _converted(folder, say)
    say(f"Importing it as {name}.")
    try:
        _Importer(address).create(name, weights)
    except ServerError as error:
        raise SetupError(
            f"Ollama could not import {name}: {str(error).rstrip('.')}. The download is kept in "
            f"{folder}. Run it again, or run --setup alone for models from Ollama's library."
        ) from None
    shutil.rmtree(folder)


def _published(name: str, say: Say) -> list[huggingface.HubFile]:
    """The publisher's GGUF file, unless there is none or a mirror does not carry it."""
    if name not in PUBLISHED:
        return []
    try:
        return huggingface.describe(f"{MODELS[name]}-GGUF", [PUBLISHED[name]])
    except huggingface.NotOnHubError as error:
        say(f"{error} Its safetensors will be converted instead.")
        return []


def _download(files: list[huggingface.HubFile], folder: Path, name: str, say: Say) -> None:
    size = sum(file.size for file in files)
    say(f"Downloading {files[0].repository} ({megabytes(size)}).")
    progress, finished = Progress(name, size, say), 0

    def show(held: int) -> None:
        progress.show(finished + held)

    for file in files:
        huggingface.download(file, folder, show)
        finished += file.size


def _converted(folder: Path, say: Say) -> Path:
    say("Converting it to GGUF.")
    target = folder / "converted.gguf"
    try:
        gguf.convert(folder, target)
    except (KeyError, ValueError) as error:
        raise SetupError(
            f"The files in {folder} are not laid out as SmolLM2's were ({error!r}). "
            "Run --setup alone, for Ollama's library."
        ) from None
    return target


class _Importer(Transport):
    def create(self, name: str, weights: Path) -> None:
        digest = f"sha256:{huggingface.sha256_of(weights)}"
        self._upload(weights, digest)
        order = {"model": name, "files": {weights.name: digest}, **CHATML}
        reply = {}
        for line in self.lines("/api/create", order):
            reply = self.decode(line)
        if reply.get("status") != "success":
            raise ServerError(error_text(reply.get("error") or "its reply ended early"))

    def _upload(self, path: Path, digest: str) -> None:
        route = f"{self.address.prefix}/api/blobs/{digest}"
        with contextlib.closing(self._connect()) as connection, path.open("rb") as source:
            try:
                connection.sock.settimeout(IDLE_TIMEOUT)
                # Ask first: Ollama drops the connection midway through an upload that it already
                # has.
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
