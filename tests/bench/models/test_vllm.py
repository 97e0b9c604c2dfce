"""vLLM's engine needs a GPU, so these tests drive a double of it. `test_real_vllm.py` meets vLLM itself."""

import os
import sys
from types import SimpleNamespace

import pytest

from bench import ModelError, ModelSpec, RunSettings, load_model, run
from bench.models import Failure, Request
from bench.models.backends import choose_backend
from support.conversations import user_request

pytestmark = pytest.mark.slow


class Engine:
    says = None

    def __init__(self, **options):
        self.options, self.waiting, self.most_waiting = options, [], 0
        self.llm_engine = self.engine_core = self
        self.renderer = self.vllm_config = self.structured_outputs_config = self
        self.reasoning_parser = options.get("reasoning_parser")
        self.model_config = SimpleNamespace(max_model_len=2000, hf_config=SimpleNamespace(model_type="llama"))
        self.tokenizer = SimpleNamespace(
            encode=lambda text: list(text.encode()), decode=lambda tokens, **_: bytes(tokens).decode()
        )

    def add_request(self, request_id, prompt, parameters, lora_request):
        self.parameters = parameters
        if bytes(prompt["prompt_token_ids"]) == b"refused":
            raise RuntimeError("not allowed")
        self.waiting.append((request_id, prompt["prompt_token_ids"], parameters))
        self.most_waiting = max(self.most_waiting, len(self.waiting))

    def step(self):
        request_id, tokens, parameters = self.waiting.pop()
        output = SimpleNamespace(
            finish_reason="stop", token_ids=[*(self.says or str(parameters.max_tokens)).encode(), 0]
        )
        if parameters.logprobs:  # the sampled token comes first, whatever its rank
            ranked = {7: ("Eh", -9.0), 8: ("No", -2.0), 9: ("Yes", -0.5)}
            output.logprobs = [{n: SimpleNamespace(decoded_token=text, logprob=p) for n, (text, p) in ranked.items()}]
        result = SimpleNamespace(request_id=request_id, finished=True, prompt_token_ids=tokens, outputs=[output])
        if parameters.prompt_logprobs is not None:
            result.prompt_logprobs = [None, *({token: SimpleNamespace(logprob=-token)} for token in tokens[1:])]
        return [result]

    def shutdown(self):
        pass


class Renderer:
    def __init__(self, tool_parser, **_):
        self.parser = Parser if tool_parser else None

    async def render_chat(self, request):
        text = "".join(message["content"] for message in request.messages)
        return [], [{"prompt_token_ids": list(text.encode())}]

    def effective_chat_template_kwargs(self, request):
        return {}


class Parser:
    """Like some of vLLM's, it drops a call to any tool but the one that it knows."""

    def __init__(self, *_, **__):
        self.set_prompt_token_ids = list

    def parse(self, text, request, **_):
        reasoning, _, call = text.partition("</think>")
        return reasoning, None, [SimpleNamespace(name="known", arguments="{}")] if "known" in call else []


@pytest.fixture
def engines(monkeypatch):
    made = []
    module = SimpleNamespace(
        LLM=lambda **options: made.append(Engine(**options)) or made[-1],
        SamplingParams=SimpleNamespace,
        sampling_params=SimpleNamespace(RequestOutputKind=SimpleNamespace(FINAL_ONLY=2)),
    )
    module.OnlineRenderer, module.ChatCompletionRequest = (
        Renderer,
        lambda **fields: SimpleNamespace(**{"tools": None} | fields),
    )
    for name in ("vllm", "vllm.renderers.online_renderer", "vllm.entrypoints.openai.chat_completion.protocol"):
        monkeypatch.setitem(sys.modules, name, module)
    sys.modules.pop("bench.models.vllm_chat", None)
    yield made
    sys.modules.pop("bench.models.vllm_chat", None)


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


def test_sampling_is_ours_alone_and_vllm_chooses_how_to_start_its_workers(engines, monkeypatch):
    monkeypatch.delenv("VLLM_WORKER_MULTIPROC_METHOD", raising=False)
    model = load_model(ModelSpec("m", "vllm", options={"top_p": 0.9}))
    [reply] = model.generate([user_request("a", "x", temperature=0.7)])
    sent = engines[0].parameters
    assert (sent.top_p, sent.top_k, sent.repetition_penalty, reply.sampling["top_p"]) == (0.9, 0, 1, 0.9)
    assert "top_p" not in engines[0].options
    assert "VLLM_WORKER_MULTIPROC_METHOD" not in os.environ


def test_a_parser_splits_a_reply_unless_it_drops_a_call(engines):
    model = load_model(ModelSpec("m", "vllm", options={"tool_call_parser": "any"}))
    replies = {}
    for name in ("known", "invented"):
        engines[0].says = f'Hm.</think><tool_call>{{"name": "{name}", "arguments": {{}}}}</tool_call>'
        [replies[name]] = model.generate([user_request("a", "x")])
    assert (replies["known"].reasoning, replies["known"].tool_calls) == ("Hm.", ({"name": "known", "arguments": "{}"},))
    assert (replies["invented"].text, replies["invented"].tool_calls) == (engines[0].says, ())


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
