"""Getting two small chat models into an Ollama that has none, and any that the user names."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from local_llm_bench.backends.catalog import CLOUD
from local_llm_bench.backends.interface import is_cloud_name
from local_llm_bench.backends.transport import Address, ServerError, Transport, error_text
from local_llm_bench.base.errors import InputError
from local_llm_bench.base.loose_json import as_count, as_objects, as_text
from local_llm_bench.base.paths import home_folder
from local_llm_bench.setup import smollm
from local_llm_bench.setup.support import Progress, Say, SetupError, require_model_space

WANTED = 2
# About 1 GB each and from different makers. The second also reads photos, thinks and calls tools.
LIBRARY_MODELS = ("gemma3:1b", "qwen3.5:0.8b")
SMALL_LAYER = 1_000_000  # templates and licences, which are not worth a progress line


class _NotServedError(SetupError):
    """The library sent nothing of the model."""


def provide(address: Address, source: str, say: Say) -> None:
    ollama = Transport(address)
    have = _chat_models(ollama)
    # Without this mark, a setup stopped after its first model would never fetch the second.
    unfinished = home_folder() / "setup.unfinished"
    if have and not (unfinished.exists() and set(have) <= {*LIBRARY_MODELS, *smollm.MODELS}):
        say("It has chat models already.")
        return
    unfinished.touch()
    for name in LIBRARY_MODELS if source == "library" else ():
        if name not in have and len(have) < WANTED:
            try:
                _pull(ollama, name, say)
            except _NotServedError as error:
                say(f"Ollama's library did not send {name} ({error}). Trying Hugging Face.")
                break
            have.append(name)
    for name in smollm.MODELS:
        if name not in have and len(have) < WANTED:
            smollm.install(address, name, say)
            have.append(name)
    unfinished.unlink()
    say(f"Ready: {', '.join(have)}.")


def check_names(names: Sequence[str], source: str) -> None:
    for name in names:
        if is_cloud_name(name):
            raise InputError(f"{name} cannot be used: {CLOUD}. Choose a local model.")
        if source != "library" and name.lower() not in smollm.MODELS:
            raise InputError(
                f"From Hugging Face, setup can get {', '.join(smollm.MODELS)}, but not {name}. "
                "For Ollama's library, leave `huggingface` out."
            )


def add(address: Address, source: str, names: Sequence[str], say: Say) -> None:
    ollama = Transport(address)
    for name in names:
        if {name.lower(), f"{name.lower()}:latest"} & set(map(str.lower, _chat_models(ollama))):
            continue
        try:
            if source == "library":
                _pull(ollama, name, say)
            else:
                smollm.install(address, name.lower(), say)
        except _NotServedError as error:
            raise SetupError(
                f"Ollama's library did not send {name} ({error}). Check its name and the network."
            ) from None
        say(f"Ready: {name}.")


def _chat_models(ollama: Transport) -> list[str]:
    names = []
    entries = as_objects(ollama.json("/api/tags").get("models"))
    for name, entry in {as_text(entry.get("name")): entry for entry in entries}.items():
        if name and not entry.get("remote_host") and not is_cloud_name(name):
            with contextlib.suppress(ServerError):  # a damaged model is no chat model
                listed = ollama.json("/api/show", {"model": name}).get("capabilities")
                if not isinstance(listed, list) or "completion" in listed:
                    names.append(name)
    return names


def _pull(ollama: Transport, name: str, say: Say) -> None:
    say(f"Pulling {name} from Ollama's library.")
    layers: dict[str, Progress] = {}
    cause = "its reply ended early"
    try:
        for reply in map(ollama.decode, ollama.lines("/api/pull", {"model": name})):
            if reply.get("error"):
                raise ServerError(error_text(reply["error"]))
            if reply.get("status") == "success":
                return
            total, done = (as_count(reply.get(key)) or 0 for key in ("total", "completed"))
            digest = as_text(reply.get("digest"))
            if digest and total > SMALL_LAYER:
                if digest not in layers:
                    require_model_space(ollama.address, total - done, name)
                    layers[digest] = Progress(name, total, say)
                layers[digest].show(done)
    except ServerError as error:
        cause = str(error).rstrip(".")
    if not layers:
        raise _NotServedError(cause)
    raise SetupError(
        f"The pull of {name} broke off: {cause}. Run --setup again to carry on from there, "
        "or --setup huggingface for smaller models from another source."
    )
