import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from bench import ModelError, ModelSpec, load_model
from bench.models import Failure
from bench.strategies.constrained import Constrained
from support.conversations import user_request
from support.data import SMALL_MODEL, judge_for, read_lines

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def model():
    with closing(load_model(ModelSpec(SMALL_MODEL, "transformers", options={"dtype": "float32"}))) as loaded:
        yield loaded


def test_a_batch_answers_as_single_prompts_do(model):
    requests = [
        user_request("short", "Count to ten."),
        user_request("long", "Tell me, at length, what a compiler does and why."),
    ]
    together = {each.key: each for each in model.generate([*requests, user_request("huge", "word " * 9000)])}
    assert isinstance(together.pop("huge"), Failure)
    assert together == {each.key: next(model.generate([each])) for each in requests}
    assert (together["long"].finish_reason, together["long"].completion_tokens) == ("length", 8)


def test_a_started_reply_and_seeded_sampling(model):
    [started] = model.generate(
        [user_request("a", "What is the capital of France?", started="The capital of France is")]
    )
    assert started.text.startswith("The capital of France is Paris")
    sampled = user_request("a", "Invent a word.", temperature=1.5)
    first, again, other = (next(model.generate([replace(sampled, seed=seed)])).text for seed in (1, 1, 2))
    assert first == again != other


def test_a_constrained_call_closes_whatever_the_token_limit(model):
    judge = judge_for("starter")
    requests = [
        user_request("a", "Write a poem about rain.", max_tokens=2),
        user_request("b", "Use json.dump_string on data.", max_tokens=2),
    ]
    replies = [outcome.result for outcome in Constrained(judge).answer(requests, model)]
    assert {(reply.finish_reason, judge.judge(reply.text).reason) for reply in replies} == {("stop", "exists")}


def test_a_folder_that_holds_no_model(tmp_path):
    with pytest.raises(ModelError, match="could not load"):
        load_model(ModelSpec(str(tmp_path), "transformers"))


@pytest.fixture
def real_server(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        SMALL_MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    environment = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with (tmp_path / "server.log").open("w") as log:
        process = subprocess.Popen([*command, "--dtype", "float32"], stdout=log, stderr=log, env=environment)
    try:
        for _ in range(600):
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
                break
            except OSError:
                assert process.poll() is None, (tmp_path / "server.log").read_text()
                time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def test_the_same_run_in_process_and_behind_a_real_server(cli, real_server):
    arguments = ("run", "--limit", 4, "--retriever", "oracle", "--max-tokens", 24, "--json")
    local = cli(*arguments, "--backend", "transformers", "--engine-option", "dtype=float32", "--out", "local").json
    served = cli(*arguments, "--base-url", real_server, "--concurrency", 1, "--out", "served").json
    assert local["correct"] == served["correct"] >= 1
    for ours, theirs in zip(read_lines("local/samples.jsonl"), read_lines("served/samples.jsonl"), strict=True):
        assert (ours["response"], ours["prompt_tokens"]) == (theirs["response"], theirs["prompt_tokens"])
    refused = cli(*arguments, "--base-url", real_server, "--strategy", "constrained")
    assert refused.status == 2
    assert "grammar" in refused.err
