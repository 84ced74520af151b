"""The installed models of every server, by the names that users type."""

from __future__ import annotations

import re
from dataclasses import replace

from local_llm_bench.backends.interface import Backend, Loaded, ModelInfo, ServerInfo, is_cloud_name
from local_llm_bench.backends.transport import ServerError
from local_llm_bench.base.errors import BenchError, InputError, NoServerError, did_you_mean
from local_llm_bench.base.paths import command

SEPARATOR = "::"
CLOUD = "it is a cloud model, so prompts would leave this machine"

# No server marks these kinds of model, so they are known by name.
_OCR_ONLY = re.compile(r"ocr\b|\bocr|docling", re.IGNORECASE)
_SAFETY_CHECKER = re.compile(r"guard|shieldgemma", re.IGNORECASE)


class Catalog:
    """A snapshot of every server's models. If one server is down, the others' are still listed."""

    def __init__(self, backends: dict[str, Backend]) -> None:
        self.backends = backends
        self.servers: dict[str, ServerInfo] = {}
        self.models: dict[str, ModelInfo] = {}
        self.outages: dict[str, NoServerError] = {}
        for server, backend in backends.items():
            try:
                info, models = backend.info(), backend.models()
            except BenchError as error:
                self.outages[server] = _outage(server, backend, error)
                continue
            self.servers[server] = info
            for model in models:
                name = qualified(server, model.name)
                self.models[name] = replace(model, name=name, server=server)

    def find(self, typed: str) -> ModelInfo:
        """The model that a typed name means. Only a listed name is ever sent to a server."""
        name = typed.strip()
        if name in self.models:
            return self.models[name]
        if is_cloud_name(name):
            raise InputError(f"{name} cannot be used: {CLOUD}. Choose a local model.")
        server = name.rpartition(SEPARATOR)[0]
        if server not in self.backends:
            raise InputError(f"There is no server {server!r}. Add it with --server {server}=URL.")
        if server in self.outages:
            raise self.outages[server]
        for model in self.models.values():
            if model.name.lower() in (name.lower(), f"{name.lower()}:latest"):
                return model
        usable = [model.name for model in self.models.values() if not unusable(model)]
        fix = did_you_mean(name, usable, cutoff=0) or f" {self.how_to_get_models()}"
        raise InputError(f"No model named {name!r} is installed.{fix}")

    def suited(self, needs: str | None = None) -> list[ModelInfo]:
        """The models for a seat that needs this capability, smallest first."""
        if not self.servers:
            raise next(iter(self.outages.values()))
        sure = (model for model in self.models.values() if needs in (None, *model.capabilities))
        models = [model for model in sure if not unsuited(model, needs)]
        return sorted(models, key=lambda model: (model.size is None, model.size, model.name))

    def locate(self, model: ModelInfo) -> tuple[Backend, str]:
        """A model's server, and its name there."""
        return self.backends[model.server], model.name.removeprefix(qualified(model.server, ""))

    def in_memory(self) -> list[Loaded]:
        return [
            replace(entry, model=qualified(server, entry.model))
            for server in self.servers
            for entry in self.backends[server].loaded() or []
        ]

    @staticmethod
    def how_to_get_models() -> str:
        return f"Get two with “{command('server')} --setup”, and any other with --pull MODEL."


def qualified(server: str, model: str) -> str:
    return f"{server}{SEPARATOR}{model}" if server else model


def unusable(model: ModelInfo, needs: str | None = None) -> str | None:
    """Why the model cannot take a seat that needs this capability, if it cannot."""
    if model.cloud:
        return CLOUD
    if model.problem:
        return f"the server cannot describe it ({model.problem})"
    if "completion" not in model.capabilities:
        embeds = "embedding" in model.capabilities
        return "it is an embedding model and cannot chat" if embeds else "it cannot chat"
    if needs and not model.may(needs):
        return "it cannot see images" if needs == "vision" else f"it does not support {needs}"
    return None


def unsuited(model: ModelInfo, needs: str | None = None) -> str | None:
    """Why the model is not offered for a seat. It can still be named, unless it is `unusable`."""
    if reason := unusable(model, needs):
        return reason
    if _SAFETY_CHECKER.search(short_name(model.name)):
        return "it is a safety checker, which rates text rather than answering"
    if needs != "vision" and is_ocr_only(model):
        return "it only reads text from images"
    return None


def is_ocr_only(model: ModelInfo) -> bool:
    return bool(_OCR_ONLY.search(short_name(model.name)))


def own_name(model: str) -> str:
    """A model's name without its server's."""
    return model.rpartition(SEPARATOR)[2]


def short_name(model: str) -> str:
    """A model's name without its server's or its publisher's."""
    return own_name(model).rpartition("/")[2]


def _outage(server: str, backend: Backend, error: BenchError) -> NoServerError:
    cause = str(error)
    if isinstance(error, ServerError) and backend.address.url not in cause:
        cause = f"{backend.address.url} does not answer like a model server ({cause})."
    if server:
        return NoServerError(f"{cause} Check it, or correct --server {server}=URL.")
    return NoServerError(
        f"{cause} Start Ollama, run “{command('server')} --setup”, or name another with --host."
    )


def same_model(one: ModelInfo, other: ModelInfo) -> bool:
    """Whether they have the same name on any server, or the same weights under any name."""
    same_name = own_name(one.name) == own_name(other.name)
    return same_name or (one.digest is not None and one.digest == other.digest)
