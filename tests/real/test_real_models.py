"""The main job, end to end, on a real Ollama's smallest chat model."""

import pytest

import bench
import harness
from local_llm_bench.backends.catalog import Catalog
from tests.support.programs import program, serving

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def model(real_ollama):
    return Catalog(bench.connect(real_ollama)).suited()[0]


def test_a_run_has_real_timings_and_one_load_at_most(real_ollama, model, capsys):
    ask = program(bench.main, capsys, "--host", real_ollama, "--json", "--max-tokens", "24")
    run = ask("--chain", f"{model.name},{model.name}@1", "Tell a very long story.").json
    first, second = run["calls"]
    assert first["finish"] == "cut_off" and first["text"] + first["thinking"]
    assert first["timing"]["tokens_per_s"] > 0 and second["timing"]["cold"] is False
    assert first["memory"]["context_length"] == first["options"]["num_ctx"]
    assert run["setup"]["models"][model.name]["digest"] == model.digest


def test_a_prompt_beyond_the_context_is_refused_not_shortened(real_ollama, model, capsys):
    if model.max_context > 8192:
        pytest.skip(f"filling the context of {model.name} would take too much memory")
    ask = program(bench.main, capsys, "--host", real_ollama, "--json", "--chain", model.name)
    ran = ask("word " * (model.max_context + 100))
    assert (ran.status, ran.json["calls"][0]["finish"]) == (1, "too_long")


def test_the_harness_scores_it(real_ollama, model, capsys):
    score = program(harness.main, capsys, "--host", real_ollama, "--json", "--max-tokens", "30")
    ran = score("--chain", model.name, "--only", "mul,strawberry")
    assert (ran.status, ran.json["summary"][0]["scored"]) == (0, 2)


def test_the_server_streams_it(real_ollama, model):
    order = {"prompt": "Say hello.", "chain": [{"model": model.name}], "max_tokens": 12}
    with serving(real_ollama) as web:
        run = web.finished(f"/api/runs/{web.post('/api/runs', order).json['id']}")
    assert run["status"] == "done" and run["calls"][0]["timing"]["tokens"] > 0
