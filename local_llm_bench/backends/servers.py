"""The servers that `--server NAME=URL` adds."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from local_llm_bench.backends.interface import (
    Backend,
    Chunk,
    Loaded,
    ModelInfo,
    Request,
    ServerInfo,
)
from local_llm_bench.backends.redaction import Redactor
from local_llm_bench.backends.transport import (
    Address,
    ConnectionLostError,
    ServerError,
    Transport,
    UnusableServerError,
    parse_address,
)
from local_llm_bench.base.errors import BenchError, InputError
from local_llm_bench.base.stop import Stop

OllamaFactory = Callable[[Address, dict[str, str]], Backend]

_EXAMPLE = "--server llama=http://127.0.0.1:8080"


def named_servers(given: Sequence[str], ollama: OllamaFactory) -> dict[str, Backend]:
    """A backend for each NAME=URL. Nothing is sent yet."""
    servers: dict[str, Backend] = {}
    for text in given:
        name, address = _parse(text)
        for other in servers:
            if _key_variable(other) == _key_variable(name):
                clash = "is given twice" if other == name else f"is too much like {other!r}"
                raise InputError(f"The server name {name!r} {clash}. Give each its own name.")
        servers[name] = _NamedServer(address, _key_variable(name), ollama)
    return servers


def _parse(text: str) -> tuple[str, Address]:
    """No error here repeats a URL that could hold a password or a key."""
    name, _, url = (part.strip() for part in text.partition("="))
    if not name or not url.strip("\"' ") or "/" in name:
        raise InputError(f"--server needs a name and an address, as in {_EXAMPLE}")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,31}", name):
        raise InputError(
            f"{name[:40]!r} cannot name a server. Use up to 32 letters, digits, dots, hyphens "
            "and underscores, and start with a letter or digit."
        )
    if re.search("[@?#]", url):
        raise InputError(
            f"--server {name}: the address cannot hold a user name, password or query. "
            f"Put a key in {_key_variable(name)}."
        )
    try:
        address = parse_address(url)
    except InputError as error:
        raise InputError(f"--server {name}: {error}") from None
    root = re.sub(r"/v1(/models|/chat/completions)?$", "", address.prefix)
    return name, replace(address, prefix=root)


def _key_variable(name: str) -> str:
    return "LLM_BENCH_KEY_" + re.sub("[.-]", "_", name).upper()


class _NamedServer:
    """Passes each call to the client that suits the server, and keeps its key out of the reply."""

    def __init__(self, address: Address, key_variable: str, ollama: OllamaFactory) -> None:
        from local_llm_bench.backends.openai_client import OpenAIClient

        self.address = address
        self.sets_context = False
        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError(f"{key_variable} holds a space or a character that no key has.")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._redactor = Redactor(self._key)
        self._http = Transport(address, headers)
        self._ollama, self._openai = ollama(address, headers), OpenAIClient(address, headers)
        self._found: Backend | None = None

    def info(self) -> ServerInfo:
        # Asked anew for each catalog: another program may have taken the port since the last.
        with self._guarded():
            client = self._ollama if self._is_ollama() else self._openai
            info = client.info()  # if this fails, a running job keeps the client that it has
            self._found, self.sets_context = client, client.sets_context
            return self._redactor.redact(info)

    def models(self) -> list[ModelInfo]:
        with self._client() as client:
            return [
                replace(model, problem=model.problem and self._redactor.redact_error(model.problem))
                for model in self._redactor.redact(client.models())
            ]

    def loaded(self) -> list[Loaded] | None:
        with self._client() as client:
            return self._redactor.redact(client.loaded())

    def load(self, request: Request, stop: Stop) -> None:
        with self._client() as client:
            client.load(request, stop)

    def unload(self, model: str) -> bool:
        with self._client() as client:
            return client.unload(model)

    def refusal(self, option: str, model: ModelInfo) -> str | None:
        with self._client() as client:
            return client.refusal(option, model)

    def options(self, request: Request) -> dict[str, Any]:
        with self._client() as client:
            return client.options(request)

    def chat(self, request: Request, stop: Stop) -> Iterator[Chunk]:
        with self._client() as client:
            yield from self._redactor.redact_stream(client.chat(request, stop))

    @contextlib.contextmanager
    def _client(self) -> Iterator[Backend]:
        if self._found is None:
            self.info()
        assert self._found
        with self._guarded():
            yield self._found

    def _is_ollama(self) -> bool:
        """Checks content, as LM Studio answers any path with 200 and others have /api/version."""
        try:
            version = self._http.json("/api/version").get("version")
            return isinstance(version, str) and "models" in self._http.json("/api/tags")
        except ConnectionLostError:
            raise
        except ServerError:
            return False

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except BenchError as error:
            error.args = (self._redactor.redact_error(str(error)),)
            if isinstance(error, ServerError) and error.status == 401:
                fault = "refused the key in" if self._key else "needs a key. Put it in"
                raise UnusableServerError(
                    f"{self.address.url} {fault} {self._key_variable} ({error})."
                ) from None
            raise
