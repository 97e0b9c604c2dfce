"""Another server, adapter, template or set of weights never shows an earlier one's answers as its own."""

import os
import shutil
from pathlib import Path

import pytest

from apizoo.model import digest
from bench.models import ModelSpec
from bench.models.origin import origin_of
from bench.store.folder import RunFolder
from support.data import FIXTURES, read_lines, write_lines
from support.doubles import ScriptedModel, WordEmbedder
from support.running import TOOLS, as_scripted, run_arguments
from support.server import doubting, error

pytestmark = pytest.mark.slow

RUN = ("run", *TOOLS, "--model", "m", "--retriever", "bm25", "--json")


@pytest.fixture
def servers(serve):
    return serve(as_scripted), serve(lambda body: "audio.cut('a.wav')")


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_second_server_gets_a_folder_of_its_own(cli, servers, monkeypatch, by_variable):
    def hallucinated(server):
        monkeypatch.setenv("OPENAI_BASE_URL", server.url if by_variable else "")
        return cli(*RUN, *(("--backend", "openai") if by_variable else ("--base-url", server.url))).json["hallucinated"]

    assert [hallucinated(server) for server in servers * 2] == [1, 4, 1, 4]
    assert [len(server.requests) for server in servers] == [4, 4]
    if by_variable:
        assert [path for path in Path("results").rglob("*.*") if "127.0.0.1" in path.read_text()] == []


def test_a_folder_refuses_a_second_server_unless_the_model_has_only_moved(cli, serve):
    first = serve(lambda body: as_scripted(body) if len(first.requests) < 3 else error(400, "going down"))
    second = serve(as_scripted)
    cli(*run_arguments(first, "--concurrency", 1))
    refused = cli(*run_arguments(second))
    assert (refused.status, second.requests) == (2, [])
    assert "--same-model" in refused.err
    assert cli(*run_arguments(second, "--same-model")).status == 0
    assert cli(*run_arguments(second)).status == 0
    assert len(second.requests) == 2


def test_a_run_may_gain_or_lose_a_replica(cli, serve):
    first, second = serve(as_scripted), serve(as_scripted)
    cli(*run_arguments(first))
    assert cli(*run_arguments(first, "--base-url", second.url)).status == 0
    assert (cli(*run_arguments(second)).status, second.requests) == (0, [])


def test_an_earlier_release_s_run_belongs_to_the_first_server_that_resumes_it(cli, servers):
    shutil.copytree(FIXTURES / "format_2/run", "out")
    assert [cli(*run_arguments(server)).status for server in servers] == [0, 2]


def test_an_earlier_release_s_default_folder_is_found_and_serves_one_server(cli, servers):
    stored = RunFolder(FIXTURES / "format_2/run").manifest()
    folder = f"results/runs/m_tools_{digest([[stored['settings'], stored['hashes']]])[:8]}"
    shutil.copytree(FIXTURES / "format_2/run", folder)
    first, second = ((*RUN, "--base-url", server.url) for server in servers)
    assert cli(*second, "--max-tokens", 5000).json["hallucinated"] == 4
    assert cli(*first).json["out"] == folder
    assert cli(*second).json["hallucinated"] == 4
    assert servers[0].requests == []


def test_a_key_or_a_last_slash_makes_no_other_server():
    urls = ("http://host:1/v1", "http://me:word@HOST:1/v1/", "http://host:1/v1?api_key=word", "http://host:2/v1")
    *same, other = (origin_of(ModelSpec("m", "openai", (url,))) for url in urls)
    assert len({*same}) == 1
    assert not other & same[0]


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        (("--engine-option", "chat_template=t.jinja"), "t.jinja"),
        (("--engine-option", "adapter=lora"), "lora/adapter_model.safetensors"),
        (("--model", "tuned"), "tuned/model.safetensors"),
        (("--prompt", "p.jinja"), "p.jinja"),
    ],
)
def test_a_file_that_changed_at_the_same_path_is_seen(cli, monkeypatch, arguments, file):
    model = ScriptedModel(lambda request: "audio.trim('a.wav', 5)")
    monkeypatch.setattr("bench.models.backends.open_backend", lambda *_: model)
    Path(file).parent.mkdir(exist_ok=True)
    command, statuses = (*RUN, "--backend", "transformers", *arguments), []
    for text in ("first", "first", "other"):
        Path(file).write_text(text + " {{ question }} {{ documents }}")
        cli(*command)
        statuses.append(cli(*command, "--out", "out").status)
    assert (statuses, len(model.batches)) == ([0, 0, 2], 3)


def test_large_weights_are_known_by_their_size_and_time_and_a_log_beside_them_is_ignored(monkeypatch):
    monkeypatch.setattr("bench.models.origin._LARGEST_READ", 3)
    Path("tuned").mkdir()
    weights, spec = Path("tuned/model.safetensors"), ModelSpec("tuned", "vllm")
    weights.write_text("first")
    before = origin_of(spec)
    Path("tuned/run.log").write_text("begun")
    assert origin_of(spec) == before
    os.utime(weights, (1, 1))
    assert origin_of(spec) != before


def test_another_embedding_server_is_seen(cli, servers, monkeypatch):
    monkeypatch.setattr("bench.runs.runner.make_embedder", lambda *_: WordEmbedder())
    commands = (run_arguments(servers[0], "--embedder-url", each.url, retriever="dense") for each in servers)
    assert [cli(*command).status for command in commands] == [0, 2]


def test_a_detector_s_journal_serves_only_its_own_server(cli, serve):
    rows = write_lines(Path("rows.jsonl"), [{"id": 1, "response": "It opened in 1931."}])
    sure, unsure = serve(lambda body: doubting(0.1)), serve(lambda body: doubting(0.9))

    def score(server):
        cli("detect", "--input", rows, "--detector", "self-check", "--base-url", server.url, "--out", "scores.jsonl")
        return read_lines("scores.jsonl")[0]["score"]

    assert [*map(score, (sure, unsure, sure))] == pytest.approx([0.1, 0.9, 0.1])
    assert len(sure.requests) == 1
