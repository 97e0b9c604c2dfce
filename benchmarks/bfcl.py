"""The CPU time of scoring BFCL's result files, one process a model, beside BFCL's own checker.

    python -m benchmarks.bfcl Qwen/Qwen3-8B-FC=qwen.jsonl --other 'bfcl evaluate --model {model} --partial-eval \\
        --test-category single_turn --result-dir {results} --score-dir {scores}'
"""

import argparse
import json
import shlex
import tempfile
from pathlib import Path

from benchmarks.processes import bench, measure


def invalid_for_other(scores: Path) -> set[str]:
    """A score file has a line of totals, and then one for each answer that fails."""
    files = scores.rglob("BFCL_v*_score.json")
    return {json.loads(line)["id"] for file in files for line in file.read_text("utf-8").splitlines()[1:]}


def compare(model: str, answers: str, other: str, folder: Path) -> list[float]:
    scoring = bench("score", "--catalog", "bfcl", "--model", model)
    measure([*scoring, "--rules", "bfcl", "--responses", answers, "--export", "bfcl", "--out", folder / "exported"])
    results, scores = folder / "exported/result", folder / "scores"
    seconds = [
        measure([*scoring, "--rules", rules, "--responses", results, "--out", folder / rules]).cpu
        for rules in ("bfcl", "strict")
    ]
    seconds.append(
        measure([word.format(model=model, results=results, scores=scores) for word in shlex.split(other)]).cpu
    )
    invalid = invalid_for_other(scores)
    samples = [*map(json.loads, (folder / "bfcl/samples.jsonl").read_text("utf-8").splitlines())]
    agreed = sum((each["verdict"] != "correct") == (each["task_id"] in invalid) for each in samples)
    print(f"{model}: {show(seconds)}; the same verdict on {agreed:,} of {len(samples):,}")
    return seconds


def show(seconds: list[float]) -> str:
    return "--rules bfcl {:.1f} s, strict {:.1f} s, the other checker {:.1f} s".format(*seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("answers", nargs="+", metavar="MODEL=FILE", help="BFCL's name for a model, and its answers")
    parser.add_argument("--other", required=True, help="a command for one model, with {model}, {results} and {scores}")
    options = parser.parse_args()
    times = []
    for model, _, answers in (each.partition("=") for each in options.answers):
        with tempfile.TemporaryDirectory() as folder:
            times.append(compare(model, answers, options.other, Path(folder)))
    print(f"in all: {show([*map(sum, zip(*times, strict=True))])}")


if __name__ == "__main__":
    main()
