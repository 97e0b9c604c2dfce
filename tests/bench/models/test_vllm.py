"""vLLM's engine needs a GPU, so these tests drive a double of its `add_request` and `step`."""

import sys
from types import SimpleNamespace

import pytest

from bench import ModelError, ModelSpec, RunSettings, load_model, run
from bench.models import Failure, Request
from bench.models.backends import choose_backend


class Engine:
    def __init__(self, **options):
        self.options, self.waiting, self.most_waiting = options, [], 0
        self.llm_engine = self.engine_core = self
        self.model_config = SimpleNamespace(max_model_len=2000)

    def get_tokenizer(self):
        return SimpleNamespace(
            apply_chat_template=lambda messages, **_: "".join(message["content"] for message in messages),
            encode=lambda text, **_: list(text.encode()),
            decode=lambda tokens: bytes(tokens).decode(),
        )

    def add_request(self, request_id, prompt, parameters):
        if bytes(prompt["prompt_token_ids"]) == b"refused":
            raise RuntimeError("not allowed")
        self.waiting.append((request_id, prompt["prompt_token_ids"], parameters))
        self.most_waiting = max(self.most_waiting, len(self.waiting))

    def step(self):
        request_id, tokens, parameters = self.waiting.pop()
        output = SimpleNamespace(text=str(parameters.max_tokens), finish_reason="stop", token_ids=[1])
        if parameters.logprobs:  # the sampled token comes first, whatever its rank
            ranked = {7: ("Eh", -9.0), 8: ("No", -2.0), 9: ("Yes", -0.5)}
            output.logprobs = [{n: SimpleNamespace(decoded_token=text, logprob=p) for n, (text, p) in ranked.items()}]
        result = SimpleNamespace(request_id=request_id, finished=True, prompt_token_ids=tokens, outputs=[output])
        if parameters.prompt_logprobs is not None:
            result.prompt_logprobs = [None, *({token: SimpleNamespace(logprob=-token)} for token in tokens[1:])]
        return [result]

    def shutdown(self):
        pass


@pytest.fixture
def engines(monkeypatch):
    made = []
    module = SimpleNamespace(
        LLM=lambda **options: made.append(Engine(**options)) or made[-1],
        SamplingParams=SimpleNamespace,
        sampling_params=SimpleNamespace(RequestOutputKind=SimpleNamespace(FINAL_ONLY=2)),
    )
    monkeypatch.setitem(sys.modules, "vllm", module)
    return made


def test_a_bad_prompt_fails_alone_and_the_engine_is_kept_full(engines):
    texts = ["a", "x" * 2000, "refused", "x" * 1990, "b", "c"]
    model = load_model(ModelSpec("m", "vllm", concurrency=3))
    results = {
        each.key: each
        for each in model.generate(Request(str(n), ({"role": "user", "content": t},)) for n, t in enumerate(texts))
    }
    assert [key for key, each in results.items() if isinstance(each, Failure)] == ["1", "2"]
    assert (len(results), results["3"].text, engines[0].most_waiting) == (6, "10", 3)


def test_logprobs_of_the_first_token_and_of_a_text(engines):
    model = load_model(ModelSpec("m", "vllm"))
    [first] = model.generate([Request("a", ({"role": "user", "content": "x"},), 1, top_logprobs=2)])
    [scored] = model.generate([Request("b", (), started="ab", scored="cd")])
    assert (first.top_logprobs, scored.scored_logprobs) == ((("Yes", -0.5), ("No", -2.0)), (-ord("c"), -ord("d")))


def test_a_grid_loads_once_with_the_options_given(engines):
    results = run(RunSettings(models="m", backend="vllm", limit=2, engine_options={"tensor_parallel_size": 2}), "out")
    assert [summary["n"] for summary in results.summaries] == [2, 2, 2]
    assert [engine.options for engine in engines] == [
        {"model": "m", "enable_prefix_caching": True, "tensor_parallel_size": 2}
    ]


def test_a_template_that_drops_tools_is_an_error(engines):
    with pytest.raises(ModelError, match="leaves tools out"):
        run(RunSettings(models="m", backend="vllm", retrievers="bm25", tools=True, limit=1), "out")


@pytest.mark.parametrize(
    ("gpus", "installed", "backend"), [(1, True, "vllm"), (0, True, "transformers"), (1, None, "transformers")]
)
def test_the_default_backend(monkeypatch, gpus, installed, backend):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: installed)
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=SimpleNamespace(device_count=lambda: gpus)))
    assert choose_backend(None) == backend
