"""What an OpenAI-compatible server says of itself and its models. Each kind has its own way."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from local_llm_bench.backends.interface import ModelInfo, is_cloud_name
from local_llm_bench.base.loose_json import as_count, as_number, as_object, as_objects, as_text
from local_llm_bench.base.privacy import without_identity

LLAMA_SERVER, LM_STUDIO, VLLM = "llama-server", "lmstudio", "vllm"
# Only LM Studio marks the models that cannot chat.
_EMBEDDING_NAME = re.compile(r"embed|rerank|minilm|\b(bge|gte|e5)\b", re.IGNORECASE)


@dataclass
class Survey:
    """Models are keyed by the id that the server knows them by."""

    models: dict[str, ModelInfo]
    kind: str = "openai-compatible"
    version: str | None = None
    in_memory: dict[str, int | None] | None = None  # each with the context that it was given
    instances: dict[str, str] = field(default_factory=dict)  # other ids of a model, in replies
    # The models that can be loaded by request, each with the id of the instance that serves it.
    loadable: dict[str, str | None] = field(default_factory=dict)

    def id_of(self, name: str) -> str:
        """Empty for a name that is not listed."""
        return next((key for key, model in self.models.items() if model.name == name), "")

    def context_of(self, model_id: str) -> int | None:
        return (self.in_memory or {}).get(model_id)


def survey_of(entries: dict[str, dict[str, Any]], page: Callable[[str], dict[str, Any]]) -> Survey:
    """From the entries of /v1/models, and whichever other page this kind of server has."""
    owners = [entry.get("owned_by") for entry in entries.values()]
    survey = Survey({model_id: _by_id_alone(model_id) for model_id in entries})
    if "llamacpp" in owners:
        _add_llama_server(survey, entries, page("/props"))
    elif "vllm" in owners:
        _add_vllm(survey, entries)
    else:
        _add_lm_studio(survey, page("/api/v1/models"))
    return survey


def by_id(listed: object) -> dict[str, dict[str, Any]]:
    return {entry["id"]: entry for entry in as_objects(listed) if as_text(entry.get("id"))}


def _by_id_alone(model_id: str) -> ModelInfo:
    embeds = _EMBEDDING_NAME.search(re.split(r"[/\\]", model_id)[-1])
    return ModelInfo(
        without_identity(model_id),  # an id is often a path
        capabilities=["embedding" if embeds else "completion"],
        cloud=is_cloud_name(model_id),
        capabilities_known=False,
    )


def _add_llama_server(
    survey: Survey, entries: dict[str, dict[str, Any]], props: dict[str, Any]
) -> None:
    """With several models, `props` is the router's own, and each entry has a status."""
    survey.kind, survey.version = LLAMA_SERVER, as_text(props.get("build_info"))
    survey.in_memory = {}
    defaults = as_object(props.get("default_generation_settings"))
    temperature = as_number(as_object(defaults.get("params")).get("temperature"))
    template = as_text(props.get("chat_template")) or ""
    for model_id, entry in entries.items():
        model, meta = survey.models[model_id], as_object(entry.get("meta"))
        model.format, model.size = "gguf", as_count(meta.get("size"))
        model.parameter_count = as_count(meta.get("n_params"))
        model.max_context = as_count(defaults.get("n_ctx")) or as_count(meta.get("n_ctx")) or None
        model.temperature = temperature and round(temperature, 6)  # it is kept as a 32-bit float
        inputs = as_object(entry.get("architecture")).get("input_modalities")
        model.capabilities_known = True
        model.capabilities += _those_that_hold(
            vision=as_object(props.get("modalities")).get("vision") or "image" in str(inputs),
            tools=as_object(props.get("chat_template_caps")).get("supports_tools"),
            thinking="enable_thinking" in template or "reasoning_effort" in template,
        )
        if "reasoning_effort" in template and "enable_thinking" not in template:  # gpt-oss
            model.think_values = ["low", "medium", "high"]
        status = as_object(entry.get("status")).get("value", "loaded")
        if status == "loaded" and not props.get("is_sleeping"):
            survey.in_memory[model_id] = model.max_context


def _add_vllm(survey: Survey, entries: dict[str, dict[str, Any]]) -> None:
    survey.kind, survey.in_memory = VLLM, {}
    for model_id, entry in entries.items():
        context = as_count(entry.get("max_model_len"))
        survey.models[model_id].max_context = survey.in_memory[model_id] = context


def _add_lm_studio(survey: Survey, listing: dict[str, Any]) -> None:
    entries = [entry for entry in as_objects(listing.get("models")) if as_text(entry.get("key"))]
    if not entries:
        return
    survey.kind, survey.in_memory = LM_STUDIO, {}
    for entry in entries:
        key = entry["key"]
        contexts = {
            instance_id: as_count(as_object(instance.get("config")).get("context_length"))
            for instance_id, instance in by_id(entry.get("loaded_instances")).items()
        }
        survey.instances.update(dict.fromkeys(contexts, key.lower()))
        survey.loadable[key] = serving = key if key in contexts else next(iter(contexts), None)
        if serving:
            survey.in_memory.update({**contexts, key: contexts[serving]})
        # /v1/models leaves out what is not loaded, where loading on first use is switched off.
        model = survey.models.setdefault(key, _by_id_alone(key))
        _describe_lm_studio(model, entry, as_count(entry.get("max_context_length")))
        for other_id in survey.models.keys() & contexts.keys() - {key}:
            _describe_lm_studio(survey.models[other_id], entry, contexts[other_id])


def _describe_lm_studio(model: ModelInfo, entry: dict[str, Any], context: int | None) -> None:
    able = as_object(entry.get("capabilities"))
    model.capabilities_known = True
    model.capabilities = _those_that_hold(
        completion=entry.get("type") != "embedding",
        embedding=entry.get("type") == "embedding",
        vision=able.get("vision"),
        tools=able.get("trained_for_tool_use"),
        thinking=able.get("reasoning"),
    )
    model.size = as_count(entry.get("size_bytes"))
    model.quantization = as_text(as_object(entry.get("quantization")).get("name"))
    model.parameter_size = as_text(entry.get("params_string"))
    model.family, model.format = as_text(entry.get("architecture")), as_text(entry.get("format"))
    model.max_context = context
    values = as_object(able.get("reasoning")).get("allowed_options")
    model.think_values = list(filter(None, map(as_text, values))) if type(values) is list else []
    default = as_object(able.get("reasoning")).get("default")
    if "on" not in model.think_values and default in model.think_values and default != "off":
        model.think_default = default


def _those_that_hold(**claims: object) -> list[str]:
    return [name for name, holds in claims.items() if holds]
