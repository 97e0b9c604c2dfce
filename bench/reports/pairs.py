"""What the page needs to test any two runs as `compare` does. Testing every pair beforehand would take too long."""

from collections import Counter
from collections.abc import Sequence

from bench.reports.compare import task_answers
from bench.reports.tables import printable
from bench.store.folder import RunFolder


def judgings(runs: Sequence[RunFolder]) -> list[str | None]:
    """How each run was judged; None if no other was judged alike, so that it has nothing to be compared with."""
    each = [run.signature().judging for run in runs]
    counts = Counter(each)
    return [judging if counts[judging] > 1 else None for judging in each]


def paired_tasks(runs: Sequence[RunFolder], judged: Sequence[str | None]) -> dict[str, object]:
    """`tasks` are [id, cluster, open-ended]; a run's `scores` are [task, correct, hallucinated, samples]."""
    tasks: dict[tuple[str, str, str, bool], int] = {}
    scores = [
        [
            [
                tasks.setdefault(
                    (task_id, task.reference or f" {task_id}", task.question, task.open_ended), len(tasks)
                ),
                *map(task.verdicts.count, ("correct", "hallucinated")),
                len(task.verdicts),
            ]
            for task_id, task in (task_answers(run) if judging else {}).items()
        ]
        for run, judging in zip(runs, judged, strict=True)
    ]
    # Signs are drawn for the clusters in the order of their names.
    clusters = {name: number for number, name in enumerate(sorted({task[1] for task in tasks}))}
    listed = [[printable(task_id), clusters[cluster], open_ended] for task_id, cluster, _, open_ended in tasks]
    return {"tasks": listed, "scores": scores}
