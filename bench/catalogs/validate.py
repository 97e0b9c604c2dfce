"""What is wrong with a catalog, row by row."""

from typing import Any

from apizoo import Catalog, Task
from bench.catalogs.baselines import baselines
from bench.catalogs.leaks import leaked_name
from bench.judge import Judge


def validate_catalog(catalog: Catalog) -> dict[str, Any]:
    """What its reader repaired, merged and skipped, the calls that the judge rejects, and the questions that leak."""
    judge = Judge(catalog)
    rejected, leaks, usable = [], [], []
    for api in catalog.apis:
        judgement = judge.judge(api.call, Task("", "", (api.call,), api=api.id))
        if judgement.verdict != "correct":
            rejected.append({"row": f"API {api.id}", "detail": f"{api.call}: {judgement.explanation}"})
    for task in catalog.tasks:
        rejected += [{"row": f"task {task.id}", "detail": detail} for detail in _rejections(judge, task)]
        if reference := judge.reference_api(task):
            usable.append(task)
            if name := leaked_name(task.question, catalog.by_id[reference]):
                leaks.append({"row": f"task {task.id}", "detail": f"the question names {name}"})
    return {
        "name": catalog.name,
        "apis": len(catalog.apis),
        "tasks": len(catalog.tasks),
        **{
            action: [{"row": note.row, "detail": note.detail} for note in catalog.notes if note.action == action]
            for action in ("repaired", "merged", "skipped")
        },
        "rejected": rejected,
        "leaks": leaks,
        "best_constant": baselines(judge, usable)["constant"] if usable else None,
    }


def _rejections(judge: Judge, task: Task) -> list[str]:
    """A hub's reference is right by repeating it; elsewhere it must also fit its own signature."""
    found = []
    for source in task.accept:
        checks = [judge.judge(source, task), *([] if judge.catalog.kind == "hub" else [judge.judge(source)])]
        if failed := next((each for each in checks if each.verdict != "correct"), None):
            found.append(f"{source}: {failed.reason}, {failed.explanation}")
    return found
