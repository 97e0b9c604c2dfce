"""Failing a job in CI, and comparing more than two runs."""

from pathlib import Path

import pytest

from support.data import FIXTURES, write_lines
from support.running import as_scripted, run_arguments
from support.server import error

RIGHT, WRONG, INVENTED = "audio.trim('a.wav', 5)", "No idea.", "audio.cut('a.wav')"


@pytest.fixture
def scored(cli):
    tasks = write_lines(Path("tasks.jsonl"), [{"id": n, "question": f"{n}?", "accept": [RIGHT]} for n in range(40)])

    def call(name, answers, *more):
        file = write_lines(Path(f"{name}.jsonl"), [{"id": n, "response": each} for n, each in enumerate(answers)])
        return cli(
            "score", "--catalog", FIXTURES / "tools.json", "--tasks", tasks, "--responses", file, "--out", name, *more
        )

    return call


@pytest.mark.parametrize(("limit", "status"), [("0.1", 0), ("10%", 0), ("0.09", 3), ("0", 3), ("10", 2), ("nan", 2)])
def test_a_limit_on_hallucination(scored, limit, status):
    assert scored("a", [INVENTED] * 4 + [RIGHT] * 36, "--max-hallucination", limit).status == status


def test_a_failed_gate_still_writes_and_prints_the_results(cli, serve):
    outcome = cli(*run_arguments(serve(as_scripted), "--max-hallucination", "0.2", "--json"))
    assert (outcome.status, '"hallucination": 0.25' in outcome.out, "25.0%" in outcome.err) == (3, True, True)


def test_what_was_not_checked_passes_no_gate(cli, serve, scored):
    assert scored("a", ["```go\nfmt.Println(1)\n```"] * 40, "--max-hallucination", "0.1").status == 1
    server = serve(lambda body: error(400, "no") if "login" in as_scripted(body) else RIGHT)
    assert cli(*run_arguments(server, "--max-hallucination", "1")).status == 1


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([RIGHT] * 40, [RIGHT] * 37 + [WRONG] * 3, 0),
        ([RIGHT] * 40, [RIGHT] * 30 + [WRONG] * 10, 3),
        ([WRONG] * 40, [WRONG] * 30 + [INVENTED] * 10, 3),
        ([INVENTED] * 40, [RIGHT] * 40, 0),
    ],
)
def test_a_regression_is_more_than_noise(cli, scored, before, after, status):
    scored("a", before), scored("b", after)
    assert (cli("compare", "a", "b").status, cli("compare", "a", "b", "--fail-on-regression").status) == (0, status)


def test_more_runs_are_corrected_for_the_comparisons(cli, scored):
    for name, wrong in (("a", 0), ("b", 6), ("c", 0)):
        scored(name, [WRONG] * wrong + [RIGHT] * (40 - wrong))
    assert cli("compare", "a", "b", "--fail-on-regression").status == 3
    result = cli("compare", "a", "b", "c", "--fail-on-regression", "--json").json
    assert [(each["first"], each["second"]) for each in result["comparisons"]] == [("a", "b"), ("a", "c"), ("b", "c")]
    first = result["comparisons"][0]
    assert (first["p_value"], first["p_value_adjusted"]) == pytest.approx((1 / 32, 3 / 32))
    assert "-15.0 (p = 0.0937)" in cli("compare", ".").out.replace("0.0938", "0.0937")
