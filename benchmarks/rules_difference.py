"""Where the strict rules and Gorilla's differ on the 14,200 recorded answers."""

from collections import Counter

from apizoo.formats.responses import read_responses
from bench.runs.suite import Suite
from benchmarks.processes import recorded_answers

HUBS = ("torchhub", "huggingface", "tensorflowhub")


def main() -> None:
    pairs: Counter[tuple[str | None, ...]] = Counter()
    for hub in HUBS:
        strict, gorilla = (Suite.load(f"apibench/{hub}", rules=rules) for rules in ("strict", "gorilla"))
        for file in recorded_answers(hub):
            for answer in read_responses(file, strict.tasks):
                ours, theirs = (suite.sample(suite.tasks[answer.task_id], answer.text) for suite in (strict, gorilla))
                reason = "" if ours["verdict"] == theirs["verdict"] else ours["reason"]
                pairs[theirs["verdict"], ours["verdict"], reason] += 1
    for (theirs_verdict, our_verdict, reason), count in sorted(pairs.items()):
        print(f"Gorilla {theirs_verdict}, strict {our_verdict} {reason}: {count}")


if __name__ == "__main__":
    main()
