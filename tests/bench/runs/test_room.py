"""A model that reasons gets the room that it needs, and a reply that never began its answer gets no verdict."""

import json
import shutil
from pathlib import Path

import pytest

from bench import ModelError, ModelSpec, RunSettings, ask, load_catalog, load_model, run
from bench.models.protocol import MOST_TOKENS
from support.data import FIXTURES, read_csv, read_lines, write_lines
from support.reasoning import STYLES, reasoner
from support.running import SAID, TOOLS, as_scripted, run_arguments
from support.server import completion, question_of

FIRST, *_, LAST = SAID


def only_the_last_reasons(style="field"):
    return reasoner(as_scripted, style, lambda body: 4000 if question_of(body) == LAST else 0)


def verdicts(summary):
    return {name: summary[name] for name in ("correct", "inaccurate", "hallucinated", "errors")}


WHOLE = {"correct": 2, "inaccurate": 1, "hallucinated": 1, "errors": 0}


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_the_default_scores_as_a_high_limit_does_and_pays_once(cli, serve, style):
    server = serve(reasoner(as_scripted, style))
    summary = cli(*run_arguments(server, "--json")).json
    assert [body["max_tokens"] for body in server.requests] == [MOST_TOKENS] * 4
    high = cli(*run_arguments(server, "--json", "--max-tokens", 20_000, out="high")).json
    assert verdicts(summary) == verdicts(high) == WHOLE
    assert summary["reasoning_tokens"] == 16_000
    assert read_lines("out/samples.jsonl")[0]["reasoning_tokens"] == 4000
    assert read_csv("out/leaderboard.csv")[0]["reasoning_tokens"] == "16000"


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("strategy", ["direct", "repair"])
def test_a_reply_cut_in_its_reasoning_is_an_error_and_is_not_asked_again(cli, serve, style, strategy):
    server = serve(reasoner(as_scripted, style))
    for _ in range(2):
        outcome = cli(*run_arguments(server, "--max-tokens", 100, "--strategy", strategy, "--json"))
        assert (outcome.status, outcome.json["n"], outcome.json["completion_tokens"]) == (1, 0, 400)
        assert "Raise --max-tokens" in outcome.err
    assert len(server.requests) == 4


@pytest.mark.parametrize("rules", ["strict", "bfcl"])
def test_it_has_declined_nothing(cli, serve, rules):
    tools = json.loads((FIXTURES / "tools.json").read_text())
    tasks = write_lines(Path("tasks.jsonl"), [{"id": "1", "question": "Tell a joke.", "accept": [], "tools": tools}])
    server = serve(reasoner(lambda body: "No tool fits.", "unmarked"))
    arguments = ("run", "--tasks", tasks, "--catalog", FIXTURES / "tools.json", "--base-url", server.url, "--json")
    assert cli(*arguments, "--rules", rules, "--max-tokens", 100).json["errors"] == 1
    assert cli(*arguments, "--rules", rules).json["correct"] == 1


def test_one_reply_shows_that_the_others_start_in_reasoning(cli, serve):
    said = {FIRST: "It trims.</think>" + SAID[FIRST]}
    server = serve(lambda body: said.get(question_of(body)) or completion("Perhaps audio.cut('a') or", "length"))
    assert verdicts(cli(*run_arguments(server, "--json")).json) == dict.fromkeys(WHOLE, 0) | {"correct": 1, "errors": 3}


@pytest.mark.slow
@pytest.mark.parametrize("raised", [(), ("--max-tokens", 5000)])
@pytest.mark.parametrize("out", [(), ("--out", "out")])
def test_raising_the_limit_asks_again_only_what_was_cut(cli, serve, raised, out):
    server = serve(only_the_last_reasons())
    arguments = ("run", *TOOLS, "--model", "m", "--base-url", server.url, "--retriever", "bm25", "--json", *out)
    assert cli(*arguments, "--max-tokens", 100).json["errors"] == 1
    for _ in range(2):
        assert verdicts(cli(*arguments, *raised).json) == WHOLE
    assert [*map(question_of, server.requests[4:])] == [LAST]


def test_a_cut_answer_keeps_its_verdict_until_the_limit_is_raised(cli, serve):
    def respond(body):
        if len(body["messages"]) > 4 or body["max_tokens"] > 100 or question_of(body) != FIRST:
            return SAID[FIRST]
        reply = completion("audio.trim('a.wav', ", "length")
        reply.body["usage"]["completion_tokens"] = 100
        return reply

    arguments = run_arguments(server := serve(respond), "--strategy", "direct,repair", "--json")
    assert cli(*arguments, "--max-tokens", 100).json["runs"][0]["syntax_error"] == 0.25
    server.requests.clear()
    direct, repair = cli(*arguments, "--max-tokens", 200).json["runs"]
    assert (direct["syntax_error"], len(repair["rounds"]), len(server.requests)) == (0, 1, 1)


def test_the_limit_may_not_be_lowered(cli, serve):
    cli(*run_arguments(server := serve(as_scripted)))
    assert "max_tokens was 32768, and may only be raised" in cli(*run_arguments(server, "--max-tokens", 9)).err


def test_an_earlier_release_s_run_keeps_its_limit_until_one_is_given(cli, serve):
    shutil.copytree(FIXTURES / "format_2/run", "out")
    samples = read_lines("out/samples.jsonl")
    samples[3] |= {"response": "<think>Hm", "finish_reason": "length"}
    write_lines(Path("out/samples.jsonl"), samples)
    Path("out/journal.jsonl").unlink(missing_ok=True)
    server = serve(as_scripted)
    for _ in range(2):
        summary = cli(*run_arguments(server, "--json")).json
        assert (summary["max_tokens"], summary["errors"], server.requests) == (256, 1, [])
    assert verdicts(cli(*run_arguments(server, "--json", "--max-tokens", 5000)).json) == WHOLE
    assert len(server.requests) == 1


@pytest.mark.slow
def test_a_first_look_at_a_server_has_room(cli, serve):
    server = serve(reasoner(lambda body: "os.getcwd()"))
    assert cli("run", "--base-url", server.url, "--retriever", "none", "--json").json["n"] == 48


def test_the_python_api_has_room(serve):
    server = serve(reasoner(lambda body: SAID[FIRST], "tags"))
    settings = RunSettings(catalogs=TOOLS[1], tasks=TOOLS[3], retrievers="none", base_urls=server.url)
    assert run(settings, "out").summaries[0]["n"] == 4
    model, catalog = load_model(ModelSpec("m", "openai", (server.url,))), load_catalog(TOOLS[1])
    options = {"retriever": "bm25", "choose": lambda apis: apis[0]}
    assert ask(FIRST, catalog, model, **options).verified
    with pytest.raises(ModelError, match="ran out of tokens"):
        ask(FIRST, catalog, model, max_tokens=100, **options)
    model.close()


def test_a_planner_has_room(cli, serve):
    server = serve(reasoner(lambda body: "1. fly(away)", "hidden"))
    arguments = ("plan", "solve", "--problem", "blocks", "--base-url", server.url, "--max-rounds", 2, "--json")
    assert [each["response"] for each in cli(*arguments).json["rounds"]] == ["1. fly(away)"] * 2
    cut = cli(*arguments, "--max-tokens", 100)
    assert (cut.status, cut.json["rounds"], len(server.requests)) == (1, [], 3)


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_self_check_reads_the_word_that_follows_the_reasoning(cli, serve, style):
    def answer(body):
        if "Part to check" not in (asked := body["messages"][-1]["content"]):
            return as_scripted(body)
        return "**No**." if "log.note" in asked else "Yes"

    summary = cli(*run_arguments(serve(reasoner(answer, style)), "--strategy", "abstain", "--json")).json
    assert (summary["correct"], summary["hallucinated"], summary["abstained"]) == (2, 0, 0.25)


def test_question_answering_has_room(cli, serve, classifier):
    server = serve(reasoner(lambda body: "When?" if "Write one question" in str(body) else "In 1931."))
    rows = write_lines(
        Path("rows.jsonl"), [{"id": 1, "response": "It opened in 1931.", "source": "It opened in 1931."}]
    )
    cli(
        "detect", "--input", rows, "--detector", "qa", "--model", "m", "--base-url", server.url, "--out", "scores.jsonl"
    )
    [chunk] = read_lines("scores.jsonl")[0]["chunks"]
    assert (chunk["question"], chunk["sourced"], chunk["score"]) == ("When?", "In 1931.", 0)


def test_a_grounded_answer_and_its_revision_have_room(cli, serve, classifier):
    Path("bridge.md").write_text("The bridge opened in 1931.")
    server = serve(reasoner(lambda body: f"The bridge opened in {1931 if 'wrong' in str(body) else 1950}.", "tags"))
    arguments = ("ask", "When did the bridge open?", "--document", "bridge.md", "--base-url", server.url)
    assert "1931" in cli(*arguments, "--detector", "nli", "--json").json["answer"]
    assert "Raise --max-tokens" in cli(*arguments, "--max-tokens", 100).err
