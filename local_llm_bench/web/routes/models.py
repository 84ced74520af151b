"""What the page needs to build a chain: the modes, what is installed and what is in memory."""

from __future__ import annotations

from collections.abc import Sequence

from local_llm_bench.backends.catalog import Catalog, is_ocr_only, unsuited
from local_llm_bench.backends.interface import Backend, ModelInfo
from local_llm_bench.base.errors import BenchError
from local_llm_bench.base.machine import total_memory
from local_llm_bench.base.options import declared
from local_llm_bench.engine.options import SEAT_OPTIONS, RunOptions
from local_llm_bench.engine.seats import refusal, think_choices
from local_llm_bench.harness.options import HarnessOptions, Protocol
from local_llm_bench.mode import Mode
from local_llm_bench.web.http import Request, Response, Route, json_response
from local_llm_bench.web.page_wording import page_message


class ModelRoutes:
    def __init__(self, backends: dict[str, Backend], modes: Sequence[Mode]) -> None:
        self._backends = backends
        self._modes = modes

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/api/modes", self._describe_modes),
            Route("GET", "/api/models", self._models),
            Route("POST", "/api/models/unload", self._unload_all),
        ]

    def _describe_modes(self, request: Request) -> Response:
        keys = "name title about roles settings presets prompt_label prompt_needed photos has_tab"
        modes = [
            {key: getattr(mode, key) for key in keys.split()}
            | {
                "takes_files": mode.takes_files,
                "scored": bool(mode.scoring),
                "checks_answers": bool(mode.scoring and mode.scoring.uses_expect),
            }
            for mode in self._modes
        ]
        options = {
            "run": declared(RunOptions),
            "seat": SEAT_OPTIONS,
            "harness": declared(HarnessOptions),
            "speed": declared(Protocol),
        }
        return json_response({"modes": modes, "options": options})

    def _models(self, request: Request) -> Response:
        """Answers even with no server, so that the page can say what is missing."""
        catalog = Catalog(self._backends)
        errors = [str(outage) for outage in catalog.outages.values()]
        try:
            loaded = catalog.in_memory()
        except BenchError as error:
            loaded, errors = [], [*errors, str(error)]
        if catalog.servers and not catalog.suited():
            errors.append(f"No chat model is installed. {catalog.how_to_get_models()}")
        return json_response(
            {
                "models": [self._entry(model, catalog) for model in catalog.models.values()],
                "loaded": loaded,
                "servers": catalog.servers,
                "default_chains": {m.name: _default_chain(m, catalog) for m in self._modes},
                "memory": total_memory(),
                "errors": list(map(page_message, errors)),
            }
        )

    def _entry(self, model: ModelInfo, catalog: Catalog) -> dict[str, object]:
        reasons = {
            mode.name: {role.name: unsuited(model, role.needs) for role in mode.roles}
            for mode in self._modes
        }
        refusals = ((each.name, refusal(each.name, model, catalog)) for each in SEAT_OPTIONS)
        return vars(model) | {
            "slow": model.always_thinks,
            "ocr": is_ocr_only(model),
            "unsuited": reasons,
            "think_choices": think_choices(model),
            "refused": {name: reason for name, reason in refusals if reason},
        }

    def _unload_all(self, request: Request) -> Response:
        for backend in map(self._backends.__getitem__, Catalog(self._backends).servers):
            for entry in backend.loaded() or []:
                backend.unload(entry.model)
        return self._models(request)


def _default_chain(mode: Mode, catalog: Catalog) -> list[str]:
    models = catalog.suited(mode.role_at("rest").needs) if catalog.servers else []
    return [model.name for model in mode.default_chain(models)] if models else []
