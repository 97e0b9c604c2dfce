"""vLLM's own front end, wherever it is installed, over an engine core that writes what a test says. It needs no GPU."""

import json
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import transformers

from bench import Judge, ModelSpec, RunSettings, load_catalog, load_model, run
from bench.models import Failure, Request
from support.conversations import literal, user_request
from support.data import read_lines, write_json
from support.tiny_models import saved_llama
from support.vllm_platform import allow_front_end, needs_vllm

pytestmark = [needs_vllm, pytest.mark.slow]

MARKERS = ["<think>", "</think>", "<tool_call>", "</tool_call>"]
TEMPLATE = (
    "{{ tools | tojson if tools }}{% for each in messages %}{{ each.role }}: {{ each.content }}\n{% endfor %}"
    "assistant:{{ '<think>' if thinking }}"
)
THINKING = {"reasoning_parser": "deepseek_v3", "chat_template_kwargs": {"thinking": True}}
SEARCH = {"name": "search", "parameters": {"type": "object", "properties": {"query": {"type": "string"}}}}
CALL = "<tool_call>\n<function=search>\n<parameter=query>\nrain\n</parameter>\n{}</function>\n</tool_call>"


class Core:
    """Keeps to each request's limit, and gives every token the same logprob."""

    def __init__(self, tokenizer, says):
        self.tokenizer, self.says = tokenizer, says
        self.requests, self._waiting = [], []

    def add_request(self, request):
        self.requests.append(request)
        self._waiting.append(request)

    def get_output(self):
        from vllm.v1.engine import EngineCoreOutputs

        waiting, self._waiting = self._waiting, []
        return EngineCoreOutputs(outputs=[*map(self._output, waiting)])

    def _output(self, request):
        import torch
        from vllm.v1.engine import EngineCoreOutput, FinishReason
        from vllm.v1.outputs import LogprobsTensors

        def logprobs(rows):
            tokens = torch.tensor(rows)
            return LogprobsTensors(tokens, torch.full(tokens.shape, -1.0), torch.ones(len(rows), dtype=torch.int))

        asked = request.sampling_params
        whole = [*self.tokenizer.encode(self.says), self.tokenizer.eos_token_id]
        written = whole[: asked.max_tokens]
        output = EngineCoreOutput(request.request_id, written)
        output.finish_reason = FinishReason.STOP if written == whole else FinishReason.LENGTH
        if asked.logprobs:
            output.new_logprobs = logprobs([[token] * (1 + asked.logprobs) for token in written]).tolists()
        if asked.prompt_logprobs is not None:
            output.new_prompt_logprobs_tensors = logprobs([[token] for token in request.prompt_token_ids[1:]])
        return output

    def get_supported_tasks(self):
        return ("generate",)

    def dp_engines_running(self):
        return False

    def abort_requests(self, *_):
        pass

    reset_mm_cache = shutdown = abort_requests


@pytest.fixture
def core(monkeypatch):
    allow_front_end(monkeypatch)
    saved_llama(template=TEMPLATE, markers=MARKERS)
    scripted = Core(transformers.AutoTokenizer.from_pretrained("model"), "os.getcwd()")
    monkeypatch.setattr("vllm.v1.engine.core_client.EngineCoreClient.make_client", lambda **_: scripted)
    return scripted


@pytest.fixture
def opened(core):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(load_model(ModelSpec("model", "vllm", options=options))))


def test_every_kind_of_request(opened, core):
    core.says = "Yes"
    requests = [
        user_request("plain", "Hi", temperature=0.7, seed=3),
        user_request("first", "Hi", 1, top_logprobs=2),
        user_request("long", "#" * 9000),
        Request("scored", (), started="ab", scored="#%"),
    ]
    results = {each.key: each for each in opened(top_p=0.9).generate(requests)}
    sent = core.requests[0].sampling_params
    assert (sent.temperature, sent.seed, sent.top_p, sent.max_tokens) == (0.7, 3, 0.9, 8)
    assert (results["plain"].text, results["plain"].finish_reason) == ("Yes", "stop")
    assert results["first"].top_logprobs == (("Yes", -1.0),)
    assert results["scored"].scored_logprobs == (-1.0, -1.0)
    assert isinstance(results["long"], Failure)


@pytest.mark.parametrize("options", [THINKING, {"chat_template_kwargs": {"thinking": True}}], ids=["parser", "none"])
def test_reasoning_gets_the_context_s_room_and_is_counted(core, options):
    core.says = "#" * 4000 + "</think>os.getcwd()"
    settings = {"models": "model", "backend": "vllm", "retrievers": "none", "limit": 1, "engine_options": options}
    [cut] = run(RunSettings(**settings, max_tokens=100), "out").summaries
    [whole] = run(RunSettings(**settings), "out").summaries
    [sample] = read_lines("out/samples.jsonl")
    assert (cut["n"], cut["errors"], whole["n"], whole["hallucinated"]) == (0, 1, 1, 0)
    assert sample["reasoning_tokens"] == 4001
    assert core.requests[-1].sampling_params.max_tokens == 8192 - sample["prompt_tokens"]


def test_a_parser_does_not_close_a_call_that_was_cut_off(opened, core):
    model, tools = opened(tool_call_parser="qwen3_coder"), ({"type": "function", "function": SEARCH},)
    core.says = CALL.format("")
    [whole] = model.generate([user_request("", "Hi", 500, tools=tools)])
    assert [(call["name"], json.loads(call["arguments"])) for call in whole.tool_calls] == [
        ("search", {"query": "rain"})
    ]
    core.says = CALL.format("<parameter=bogus>\nmore\n</parameter>\n")
    limit = len(core.tokenizer.encode(core.says.partition("more")[0]))
    [cut] = model.generate([user_request("", "Hi", limit, tools=tools)])
    judge = Judge(load_catalog(write_json(Path("tools.json"), [SEARCH])))
    assert judge.judge(cut.text, None, cut.tool_calls).reason == "syntax_error"


@pytest.mark.parametrize("thinking", [True, False])
def test_the_engine_learns_whether_reasoning_comes_before_a_grammar(opened, core, thinking):
    from vllm.reasoning import ReasoningParserManager

    model = opened(reasoning_parser="deepseek_v3", chat_template_kwargs={"thinking": thinking})
    [reply] = model.generate([user_request("", "Hi", 50, grammar=literal("os.getcwd()"))])
    assert not isinstance(reply, Failure), reply.error
    [request] = core.requests
    parser = ReasoningParserManager.get_reasoning_parser("deepseek_v3")(
        core.tokenizer, **request.reasoning_parser_kwargs
    )
    assert parser.is_reasoning_end(request.prompt_token_ids) != thinking
