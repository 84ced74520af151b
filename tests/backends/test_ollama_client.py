"""What Ollama's listings say of a model."""

from local_llm_bench.backends.transport import parse_address
from ollama_client import OllamaClient
from tests.support.fake_ollama import FakeModel


def test_a_name_listed_once_for_each_runner_keeps_only_what_they_agree_on(fake, monkeypatch):
    client = OllamaClient(parse_address(fake.url))
    fake.models = [FakeModel("m:1b", digest="a"), FakeModel("other:1b", digest="c")]
    assert [model.digest for model in client.models()] == ["a", "c"]
    for_mlx = FakeModel("m:1b", size=7, quantization="nvfp4", digest="b")
    listing = for_mlx.listing()
    listing["details"] |= {"format": "safetensors", "runner": "mlx"}
    monkeypatch.setattr(for_mlx, "listing", lambda: listing)
    fake.models.append(for_mlx)
    model, other = client.models()
    assert (model.digest, model.size, model.quantization, model.format) == (None,) * 4
    assert (model.family, model.max_context, other.digest) == ("llama", 8192, "c")
    assert "MLX" in client.refusal("num_ctx", model)
    assert client.refusal("num_ctx", other) is None
