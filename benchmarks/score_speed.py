"""The CPU time of scoring APIBench's 24 recorded files, beside any other scorer's.

    python -m benchmarks.score_speed --other 'python ast_eval_{script}.py --api_dataset {api} \\
        --apibench {tasks} --llm_responses {responses}' --other-folder FOLDER
"""

import argparse
import shlex
import statistics
import tempfile
from pathlib import Path

from benchmarks.processes import bench, gorilla_folder, measure, recorded_answers

HUBS = {"torchhub": ("th", "torchhub"), "huggingface": ("hf", "huggingface"), "tensorflowhub": ("tf", "tensorflow")}


def other_scorer(template: str, hub: str, folder: Path | None) -> float:
    script, tasks = HUBS[hub]
    data = gorilla_folder() / "data"
    values = {
        "hub": hub,
        "script": script,
        "api": data / f"api/{hub}_api.jsonl",
        "tasks": data / f"apibench/{tasks}_eval.json",
    }
    commands = (
        [word.format(responses=file, **values) for word in shlex.split(template)] for file in recorded_answers(hub)
    )
    return sum(measure(command, folder).cpu for command in commands)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--other", help="a command for one file, with {hub}, {script}, {api}, {tasks} and {responses}")
    parser.add_argument("--other-folder", type=Path, help="where to run it")
    parser.add_argument("--rules", default="strict")
    options = parser.parse_args()
    ours = theirs = 0.0
    for hub in HUBS:
        with tempfile.TemporaryDirectory() as out:
            command = bench(
                "score", "--catalog", f"apibench/{hub}", "--rules", options.rules, "--out", out, "--responses"
            )
            own = statistics.median(measure([*command, *recorded_answers(hub)]).cpu for _ in range(3))
        other = other_scorer(options.other, hub, options.other_folder) if options.other else 0.0
        print(f"{hub}: {own:.2f} CPU s" + (f"; the other scorer {other:.2f}" if other else ""))
        ours, theirs = ours + own, theirs + other
    print(
        f"in all: {ours:.2f} CPU s"
        + (f"; the other scorer {theirs:.2f}, {theirs / ours:.1f} times as much" if theirs else "")
    )
    for catalog in ("starter", *(f"apibench/{hub}" for hub in HUBS)):
        wall = statistics.median(
            measure(bench("check", "--catalog", catalog, "json.dump_string(x)")).wall for _ in range(5)
        )
        print(f"check on {catalog}: {wall:.2f} s")


if __name__ == "__main__":
    main()
