"""The judge's verdicts on two sets of answers: as it gives them now, and as `tests/frozen` records them."""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from support.cases import read_cases
from support.data import HUBS, ROOT, judge_for, read_lines, response_file

FROZEN = ROOT / "tests/frozen"
REFREEZE = "python tests/refreeze.py"

# An answer's row and column in its frozen file, to its verdict's initial and its reason, as in `c:exact`.
Outcomes = dict[tuple[str, str], str]


@dataclass(frozen=True)
class AnswerSet:
    name: str
    judge: Callable[[], Outcomes]

    @property
    def path(self):
        return FROZEN / f"{self.name}_verdicts.txt"

    def read(self) -> tuple[int, Outcomes]:
        """The frozen outcomes, after the JUDGE_VERSION that gave them."""
        (_, version), (_, *columns), *rows = map(str.split, self.path.read_text("utf-8").splitlines())
        cells = {(row, column): cell for row, *line in rows for column, cell in zip(columns, line, strict=True)}
        return int(version), cells

    def write(self, version: int, outcomes: Outcomes) -> None:
        rows, columns = (dict.fromkeys(names) for names in zip(*outcomes, strict=True))
        lines = [f"JUDGE_VERSION {version}", " ".join(["id", *columns])]
        lines += [" ".join([row, *(outcomes[row, column] for column in columns)]) for row in rows]
        self.path.write_text("\n".join(lines) + "\n", "utf-8")


def changes(frozen: Outcomes, now: Outcomes) -> list[str]:
    """A line for each change of outcome, with its count and examples, the commonest first."""
    groups = defaultdict(list)
    for key, old in frozen.items():
        if now.get(key, old) != old:
            groups[old, now[key]].append(" ".join(key).removesuffix(" outcome"))
    return [
        f"{len(answers):5}  {old} → {new}  ({', '.join(answers[:5])})"
        for (old, new), answers in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]


def refreeze(answer_sets, version):
    """Write every set's file and print what changed; write none if that takes a higher version."""
    judged, refused = [], False
    for answers in answer_sets:
        (frozen_version, frozen), now = answers.read(), answers.judge()
        changed = sum(frozen[key] != now[key] for key in frozen.keys() & now.keys())
        added, removed = len(now.keys() - frozen.keys()), len(frozen.keys() - now.keys())
        print(f"{answers.name}: {len(now)} answers, {changed} changed, {added} added, {removed} removed")
        for line in changes(frozen, now):
            print(line)
        refused |= version < frozen_version or (changed > 0 and version == frozen_version)
        judged.append((answers, now))
    if refused:
        sys.exit(f"Nothing was written: JUDGE_VERSION ({version}) must be raised above the frozen one.")
    for answers, now in judged:
        answers.write(version, now)


def _outcome(judgement):
    return f"{judgement.verdict[0]}:{judgement.reason}"


def _judge_corpus():
    return {(case.name, "outcome"): _outcome(case.judgement()) for case in read_cases(FROZEN / "corpus.md")}


def _judge_recorded():
    outcomes = {}
    for hub in HUBS:
        judge = judge_for(f"apibench/{hub}")
        tasks = {task.id: task for task in judge.catalog.tasks}
        for model, retriever in product(("FT", "RT"), ("0_shot", "bm25", "gpt_index", "oracle")):
            for row in read_lines(response_file(hub, f"Gorilla_{model}", retriever)):
                task = tasks[str(row["question_id"])]
                outcomes[f"{hub}/{task.id}", f"{model}_{retriever}"] = _outcome(judge.judge(row["text"], task))
    return outcomes


CORPUS = AnswerSet("corpus", _judge_corpus)
RECORDED = AnswerSet("recorded", _judge_recorded)
