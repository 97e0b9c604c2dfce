from pathlib import Path

from bench import Judge, load_catalog
from bench.models import Failure, Request
from bench.strategies.catalog_verifier import CatalogVerifier
from bench.strategies.loop import Refinement
from support.data import FIXTURES, judge_for, read_csv, read_lines
from support.doubles import ScriptedModel
from support.running import as_scripted, run_arguments


def refine(scripts, judge=None, **options):
    """Each script is what the model says in turn for one request."""
    model = ScriptedModel(lambda request: scripts[request.key][len(request.messages) // 2])
    requests = [Request(key, ({"role": "user", "content": "Do it."},)) for key in scripts]
    loop = Refinement(CatalogVerifier(judge or judge_for("starter")), **options)
    return {outcome.key: outcome for outcome in loop.answer(requests, model)}, model.batches


def test_rounds_are_batched_and_counterexamples_accumulate():
    outcomes, batches = refine(
        {
            "valid but wrong": ["math.floor(x)"],
            "mended": ["os.make_dirs('a')", "os.makedirs('a', exists_ok=True)", "os.makedirs('a')"],
            "stubborn": ["json.parse(x)"] * 3,
            "silent": ["No idea.", OSError("down")],
        }
    )
    assert [len(batch) for batch in batches] == [4, 3, 2]
    assert {key: each.verified for key, each in outcomes.items()} == {
        "valid but wrong": True,
        "mended": True,
        "stubborn": False,
        "silent": None,
    }
    assert [each.repeated for each in outcomes["stubborn"].rounds] == [False, True, True]
    assert isinstance(outcomes["silent"].result, Failure)
    first, second = (message["content"] for message in batches[2][0].messages[2::2])
    assert all(text in first for text in ("os.make_dirs does not exist", "Create a directory and any missing parents."))
    assert all(text in second for text in ("no argument exists_ok", "exist_ok=False"))


def test_every_fault_is_fed_back_at_once():
    program = "import os\nos.make_dirs('a')\njson.dumps(x)\nre.escape()\ntextwrap.dedent(t, tabs=1, deep=2)"
    outcomes, _ = refine({"a": [program]}, max_rounds=1)
    feedback = outcomes["a"].rounds[0].feedback
    assert [line for line in feedback.splitlines() if line.startswith("Problem")] == [
        "Problem in line 2: os.make_dirs does not exist.",
        "Problem in line 4: re.escape requires pattern.",
        "Problem in line 5: textwrap.dedent has no argument tabs.",
        "Problem in line 5: textwrap.dedent has no argument deep.",
    ]
    assert all(call in feedback for call in ("os.makedirs(name)", "re.escape(pattern)", "textwrap.dedent(text)"))


def test_what_was_not_checked_is_not_verified(cli, serve):
    outcomes, _ = refine({"a": ["import folderwizard; folderwizard.conjure()"] * 3})
    assert outcomes["a"].verified is False
    assert "Use Python's standard library" in outcomes["a"].rounds[0].feedback
    server = serve(lambda body: "statistics.stdev(wizard.conjure())")
    options = ("--catalog", "starter", "--retriever", "bm25", "--base-url", server.url)
    said = cli("ask", "the standard deviation of a sample", *options).err
    assert "Verified" in said
    assert "Not checked: wizard.conjure." in said


def test_bare_feedback_says_only_that_it_is_not_valid():
    outcomes, _ = refine({"a": ["json.parse(x)"] * 2}, max_rounds=2, feedback="bare")
    assert outcomes["a"].rounds[0].feedback == "That is not valid.\nWrite the call."


def test_on_a_hub_the_offer_is_near_the_invented_name():
    outcomes, _ = refine(
        {"a": ["zoo.fetch('labs', 'eyes')"]}, Judge(load_catalog(FIXTURES / "hub.jsonl")), max_rounds=1
    )
    assert outcomes["a"].rounds[0].feedback.split("Documentation:\n")[1].startswith("Names what is in a picture.")


def test_a_repair_run_shares_its_first_round_and_resumes(cli, serve):
    server = serve(lambda body: "log.event('login')" if len(body["messages"]) > 4 else as_scripted(body))
    for _ in range(2):
        cli(*run_arguments(server, "--strategy", "direct,repair", retriever="none"))
    assert len(server.requests) == 5
    rows = {
        row["strategy"]: (row["accuracy"], row["hallucination"], row["completion_tokens"])
        for row in read_csv("out/leaderboard.csv")
    }
    assert rows == {"direct": ("0.5", "0.25", "20"), "repair": ("0.75", "0.0", "25")}
    mended = read_lines(next(Path("out").glob("*repair/samples.jsonl")))[3]
    assert [each["verdict"] for each in mended["rounds"]] == ["hallucinated", "correct"]
    assert "login')" not in mended["rounds"][0]["feedback"].partition("Problem")[2]
