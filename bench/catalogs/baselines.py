"""What an answer sheet scores with no model behind it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from typing import Any

from apizoo import Task
from apizoo.model import domain_key
from bench.judge import Judge
from bench.judge.guessing import MAX_LISTED_CALLS, most_tasks_served

_CONSTANTS_TRIED = 20
_TASKS_JUDGED = 20_000
_LONGEST_LIST = 250
_PROBES = 3


def baselines(judge: Judge, tasks: Sequence[Task]) -> dict[str, dict[str, Any]]:
    """The best answer found that is the same for every task, and the expected score of a random catalog entry.

    Both are accuracies, so tasks that name no answer are left out.
    """
    tasks = [task for task in tasks if not task.open_ended]
    if not tasks:
        return {}
    if any(task.tools is not None for task in tasks):
        found = _on_own_tools(judge, tasks)
    else:
        found = (_on_a_hub if judge.catalog.kind == "hub" else _on_signatures)(judge, tasks)
    if judge.catalog.kind != "hub":  # where the first model decides, a list scores no more than its first
        for references in _lists(judge, tasks):
            found["constant"] = max(
                found["constant"], _as_one_answer(judge, tasks, references), key=itemgetter("accuracy")
            )
    declining = sum(not task.accept for task in tasks) / len(tasks)
    if declining > found["constant"]["accuracy"]:
        found["constant"] = {"accuracy": declining, "exact": 0.0, "answer": "No call is needed."}
    return found


def _lists(judge: Judge, tasks: Sequence[Task]) -> list[tuple[str, ...]]:
    """All the references; and the commonest, one for each API, as many as may pass for no guess."""
    calling = [task for task in tasks if task.accept]
    references = [each for each, _ in Counter(task.accept[0] for task in calling).most_common(_LONGEST_LIST)]
    asked_by = {task.accept[0]: task for task in calling}
    by_api: dict[str | None, str] = {}
    for reference in references:
        by_api.setdefault(judge.reference_api(asked_by[reference]), reference)
    size = len({task.accept for task in judge.catalog.tasks})
    short = (tuple(by_api.values())[:count] for count in (most_tasks_served(size), MAX_LISTED_CALLS))
    return [each for each in dict.fromkeys([tuple(references), *short]) if len(each) > 1]


def _as_one_answer(judge: Judge, tasks: Sequence[Task], references: Sequence[str]) -> dict[str, Any]:
    """What a program scores that makes all these calls. One that fails its own first tasks is not tried on others."""
    answer, listed = "\n".join(["answers = []", *references]), {*references}
    own = [task for task in tasks if task.accept and task.accept[0] in listed]
    reasons: Counter[str] = Counter()
    if any(judge.judge(answer, task).verdict == "correct" for task in own[:_PROBES]):
        apis = {api for task in own for api in judge.accepted_apis(task)}
        alike = Counter(replace(task, id="", question="", messages=()) for task in tasks if task.accept)
        meant = (each for each in alike.most_common() if apis.intersection(judge.accepted_apis(each[0])))
        for task, count in islice(meant, _TASKS_JUDGED // len(references)):
            reasons[judge.judge(answer, task).reason] += count
    correct = reasons["exact"] + reasons["equivalent"]
    return {"accuracy": correct / len(tasks), "exact": reasons["exact"] / len(tasks), "answer": answer}


def _on_a_hub(judge: Judge, tasks: Sequence[Task]) -> dict[str, dict[str, Any]]:
    catalog = judge.catalog
    domains: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for api in catalog.apis:
        domains[api.resource].update(map(domain_key, api.domains))
    calling = [task for task in tasks if task.accept]
    in_domain = Counter(domain_key(task.domain) for task in calling if task.domain)
    exact: Counter[tuple[str, ...]] = Counter()
    exact_outside: Counter[tuple[str, ...]] = Counter()
    for task in calling:
        resource = catalog.by_id[judge.reference_api(task) or ""].resource
        exact[resource] += 1
        exact_outside[resource] += not task.domain or domain_key(task.domain) not in domains[resource]
    scores = [
        (
            exact_outside[api.resource] + sum(in_domain[key] for key in domains[api.resource] if api.resource),
            exact[api.resource],
            api.call,
        )
        for api in catalog.apis
    ]
    correct, exactly, call = max(scores)
    draws = len(scores) * len(tasks)
    return {
        "constant": {"accuracy": correct / len(tasks), "exact": exactly / len(tasks), "answer": call},
        "random": {"accuracy": sum(s[0] for s in scores) / draws, "exact": sum(s[1] for s in scores) / draws},
    }


def _on_own_tools(judge: Judge, tasks: Sequence[Task]) -> dict[str, dict[str, Any]]:
    """The commonest reference, and one of a task's own tools at random, granted the right arguments."""
    references = Counter(task.accept[0] for task in tasks if task.accept)
    answer, count = next(iter(references.most_common(1)), ("", 0))
    single = [task for task in tasks if task.accept and len(judge.wanted_tools(task)) <= 1]
    sizes = [len(judge.catalog.apis if task.tools is None else task.tools) or 1 for task in single]
    served = sum(len(judge.accepted_apis(task)) / size for task, size in zip(single, sizes, strict=True))
    return {
        "constant": {"accuracy": count / len(tasks), "exact": count / len(tasks), "answer": answer},
        "random": {"accuracy": served / len(tasks), "exact": sum(1 / size for size in sizes) / len(tasks)},
    }


def _on_signatures(judge: Judge, tasks: Sequence[Task]) -> dict[str, dict[str, Any]]:
    """A random entry is granted the right arguments, so its figure is a ceiling."""
    accepting = defaultdict(list)
    for task in tasks:
        for api in judge.accepted_apis(task):
            accepting[api].append(task)
    best, budget = (0, 0, ""), _TASKS_JUDGED
    for group in sorted(accepting.values(), key=len, reverse=True):
        if len(group) <= best[0] or budget <= 0:
            break
        alike = Counter(replace(task, id="", question="", messages=()) for task in group)
        distinct = alike.most_common()
        for candidate, _ in distinct[:_CONSTANTS_TRIED]:
            reasons: Counter[str] = Counter()
            for task, count in distinct:
                reasons[judge.judge(candidate.accept[0], task).reason] += count
            best = max(best, (reasons["exact"] + reasons["equivalent"], reasons["exact"], candidate.accept[0]))
            if (budget := budget - len(distinct)) <= 0:
                break
    constant = {"accuracy": best[0] / len(tasks), "exact": best[1] / len(tasks), "answer": best[2]}
    listed = judge.catalog.by_id  # of installed packages, only a part or nothing
    if not listed:
        return {"constant": constant}
    served = sum(len(group) for api, group in accepting.items() if api in listed)
    referred = sum(judge.reference_api(task) in listed for task in tasks)
    return {
        "constant": constant,
        "random": {"accuracy": served / len(listed) / len(tasks), "exact": referred / len(tasks) / len(listed)},
    }
