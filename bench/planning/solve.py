"""Asking a model for a plan until the verifier accepts one."""

from dataclasses import dataclass
from pathlib import Path

from apizoo import InputError
from bench.models import Failure, Model, Reply, Request
from bench.models.answered import AnsweredOnly
from bench.models.messages import Message
from bench.models.protocol import MOST_TOKENS
from bench.planning.model import Problem
from bench.planning.pddl import read_problem
from bench.planning.verify import PlanVerdict, check_plan
from bench.strategies.loop import Counterexample, Refinement

SHIPPED = {folder.name: folder for folder in sorted(Path(__file__).with_name("problems").iterdir())}

_INSTRUCTION = (
    "You are a planner. Reply with the plan only, as a numbered list with one action(arguments) on each line."
)


@dataclass(frozen=True)
class PlanRound:
    response: str
    verdict: PlanVerdict
    feedback: str | None
    repeated: bool


@dataclass(frozen=True)
class Solution:
    verified: bool
    rounds: tuple[PlanRound, ...]
    error: str | None = None


class PlanVerifier:
    retry = "Write the whole plan again."

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def verify(self, reply: Reply) -> Counterexample | None:
        verdict = check_plan(self._problem, reply.text or "")
        return None if verdict.valid else Counterexample(", ".join(verdict.counterexample), verdict.explanation)


def problem_files(problem: str, domain: str | Path | None) -> tuple[Path, Path]:
    """A shipped problem by its name, or the two files."""
    if domain is not None:
        return Path(domain), Path(problem)
    if problem not in SHIPPED:
        raise InputError(f"give --domain with a problem file, or a shipped problem's name: {', '.join(SHIPPED)}")
    return SHIPPED[problem] / "domain.pddl", SHIPPED[problem] / "problem.pddl"


def solve_plan(
    domain: str | Path,
    problem: str | Path,
    model: Model,
    *,
    max_rounds: int = 5,
    feedback: str = "explained",
    max_tokens: int | None = None,
    temperature: float = 0.0,
    seed: int = 0,
) -> Solution:
    """A plan that never passes comes back with `verified` false."""
    task = read_problem(domain, problem)
    messages: tuple[Message, ...] = (
        {"role": "system", "content": _INSTRUCTION},
        {"role": "user", "content": f"{task.description}\nWrite the plan."},
    )
    request = Request("plan", messages, max_tokens or MOST_TOKENS, temperature, seed)
    [outcome] = Refinement(PlanVerifier(task), max_rounds, feedback).answer([request], AnsweredOnly(model))
    texts = [each.reply.text or "" for each in outcome.rounds]
    rounds = (
        PlanRound(text, check_plan(task, text), each.feedback, each.repeated)
        for text, each in zip(texts, outcome.rounds, strict=True)
    )
    error = outcome.result.error if isinstance(outcome.result, Failure) else None
    return Solution(bool(outcome.verified), tuple(rounds), error)
