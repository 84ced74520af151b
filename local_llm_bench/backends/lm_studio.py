"""Loading models in LM Studio ourselves, since it would choose the context: often 4,096."""

from __future__ import annotations

import atexit
import contextlib
from collections.abc import Callable

from local_llm_bench.backends.interface import Request
from local_llm_bench.backends.openai_models import Survey
from local_llm_bench.backends.transport import ServerError, Transport, error_text
from local_llm_bench.base.errors import BenchError
from local_llm_bench.base.stop import Stop


class Loader:
    """LM Studio never evicts what was loaded by request, so this keeps one such model at most."""

    def __init__(self, http: Transport, survey: Callable[[], Survey]) -> None:
        self._http = http
        self._survey = survey
        self._own: str | None = None  # the model that was loaded from here
        self._asked = 0  # the context asked for it; MLX models may be given another

    def load(self, key: str, request: Request, stop: Stop) -> None:
        wanted, exact = request.context, "num_ctx" in request.options
        survey = self._survey()
        if survey.loadable.get(key):
            has = survey.context_of(key) or 0
            most = max(has, self._asked if key == self._own else 0)
            if has == wanted if exact else most >= wanted:
                return
            self.unload(key)
        self._release()
        self._own, self._asked = key, wanted  # set first: an interrupted load still finishes
        atexit.register(self._release)
        self._post("load", {"model": key, "context_length": wanted}, stop)
        given = self._survey().context_of(key)
        if exact and given != wanted:
            raise ServerError(f"LM Studio loaded it with a context of {given}, not {wanted}.")

    def unload(self, key: str) -> bool:
        if instance := self._survey().loadable.get(key):
            self._post("unload", {"instance_id": instance})
        if key == self._own:
            self._own = None
        return not self._survey().loadable.get(key)

    def _release(self) -> None:
        atexit.unregister(self._release)
        if self._own:
            with contextlib.suppress(BenchError):
                self.unload(self._own)

    def _post(self, verb: str, body: dict[str, object], stop: Stop | None = None) -> None:
        path = f"/api/v1/models/{verb}"
        if stop:  # a load may take minutes
            reply = self._http.decode(b"\n".join(self._http.lines(path, body, stop)))
        else:
            reply = self._http.json(path, body)
        if reply.get("error"):
            raise ServerError(error_text(reply))
