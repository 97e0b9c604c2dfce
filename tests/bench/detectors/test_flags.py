"""What is flagged: each detector has its own threshold, and what it could not check does not pass."""

from pathlib import Path

import pytest

from bench import DetectorSettings, ModelSpec, ask_grounded, load_model
from support.data import read_lines, write_lines
from support.running import as_scripted, run_arguments
from support.server import doubting, first_tokens, part_to_check

SURE, UNSURE, WRONG = "The bridge opened in 1932.", "Tolls ended in 2004.", "It is made of cheese."
NEITHER = first_tokens({"Perhaps": 0.99})


def checking(body):
    if not part_to_check(body):
        return f"{SURE} {UNSURE}"
    return {SURE: doubting(0.1), UNSURE: NEITHER, WRONG: doubting(0.9)}[part_to_check(body)]


def detect(cli, server, *responses):
    write_lines(Path("in.jsonl"), [{"id": number, "response": text} for number, text in enumerate(responses)])
    model = ("--model", "m", "--base-url", server.url)
    return cli("detect", "--input", "in.jsonl", "--detector", "self-check", "--out", "out.jsonl", "--json", *model)


@pytest.mark.parametrize(
    ("settings", "threshold"),
    [
        (DetectorSettings("combined"), 0.5),
        (DetectorSettings("nli"), 0.9194),
        (DetectorSettings("nli", 0.0), 0.0),
        (DetectorSettings("nli", nli_model="another"), 0.5),
    ],
)
def test_a_detector_flags_above_its_own_threshold(settings, threshold):
    assert settings.flags_above == threshold


def test_detect_shows_undecided_apart_from_passed_and_flagged(cli, serve):
    outcome = detect(cli, serve(checking), SURE, f"{SURE} {UNSURE}", f"{UNSURE} {WRONG}")
    assert [row["flagged"] for row in read_lines("out.jsonl")] == [False, None, True]
    assert outcome.json["undecided"] == 1
    assert outcome.status == 0


def test_detect_is_incomplete_if_it_could_check_nothing(cli, serve):
    assert detect(cli, serve(checking), UNSURE).status == 1


def test_ask_marks_an_undecided_sentence_as_unverified(serve):
    model = load_model(ModelSpec("m", "openai", (serve(checking).url,)))
    answer = ask_grounded("When?", model, detector=DetectorSettings("self-check", 0.8), on_doubt="hedge")
    model.close()
    assert answer.text == f"{SURE} (Unverified: {UNSURE})"


def test_abstain_gives_no_verdict_where_its_check_is_undecided(cli, serve):
    server = serve(lambda body: NEITHER if part_to_check(body) else as_scripted(body))
    assert cli(*run_arguments(server, "--strategy", "abstain")).status == 1
    checked = [row for row in read_lines("out/samples.jsonl") if row["error"]]
    assert {row["error"] for row in checked} == {"the self-check failed: the model said neither yes nor no"}
