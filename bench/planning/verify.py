"""Whether a plan is valid, and if not, the steps that show why."""

from dataclasses import dataclass
from pathlib import Path

from bench.planning.binding import BoundStep, MalformedStepError, bind_step
from bench.planning.model import Atom, Problem, SignedAtom
from bench.planning.pddl import read_problem
from bench.planning.solver import Conflict, first_conflict
from bench.planning.steps import Step, read_plan


@dataclass(frozen=True)
class PlanVerdict:
    valid: bool
    explanation: str
    kind: str | None = None  # precondition, goal, unknown_action, unknown_object, wrong_type or wrong_arity
    step: int | None = None  # 1-based, of the first step that fails
    first_step: int | None = None  # where the run of steps behind the failure starts
    unmet: tuple[str, ...] = ()
    plan: tuple[str, ...] = ()  # the steps as they were read

    @property
    def counterexample(self) -> tuple[str, ...]:
        """From the step that set up the conflict to the one that fails."""
        return self.plan[self.first_step - 1 : self.step] if self.first_step else ()


def verify_plan(domain: str | Path, problem: str | Path, plan: str) -> PlanVerdict:
    """`domain` and `problem` are PDDL files, and `plan` is the plan's text."""
    return check_plan(read_problem(domain, problem), plan)


def check_plan(problem: Problem, text: str) -> PlanVerdict:
    steps = read_plan(text, problem)
    plan = tuple(map(str, steps))
    bound, state, malformed = _bind_all(problem, steps)
    conflict = first_conflict(problem.initial, bound, () if malformed else problem.goals)
    if conflict and conflict.step <= len(bound):
        return _failed_step(conflict, bound, plan)
    if malformed:
        number = len(bound) + 1
        return PlanVerdict(
            False, f"Step {number}, {plan[number - 1]}: {malformed}.", malformed.kind, number, number, plan=plan
        )
    if conflict:
        unmet = tuple(str(goal) for goal in problem.goals if _is_true(goal.atom, state) != goal.holds)
        ending = "At the end of the plan" if steps else "No step was found, and at the start"
        return PlanVerdict(
            False, f"{ending}, these goals are unmet: {', '.join(unmet)}.", "goal", unmet=unmet, plan=plan
        )
    return PlanVerdict(True, f"All {len(steps)} steps apply, and the goal is reached.", plan=plan)


def _bind_all(problem: Problem, steps: list[Step]) -> tuple[list[BoundStep], set[Atom], MalformedStepError | None]:
    """The steps up to the first malformed one, and the state that their effects lead to."""
    bound, state = [], set(problem.initial)
    for step in steps:
        try:
            bound.append(bind_step(step, problem, state))
        except MalformedStepError as error:
            return bound, state, error
        for atom, value in bound[-1].effects.items():
            (state.add if value else state.discard)(atom)
    return bound, state, None


def _is_true(atom: Atom, state: set[Atom]) -> bool:
    return atom[1] == atom[2] if atom[0] == "=" else atom in state


def _failed_step(conflict: Conflict, bound: list[BoundStep], plan: tuple[str, ...]) -> PlanVerdict:
    number = conflict.step
    # A parameter that the state supplied is part of the conflict, and so is the step that brought it about.
    supplying = [
        next((earlier for earlier in range(number - 1, 0, -1) if atom in bound[earlier - 1].effects), 0)
        for atom in bound[number - 1].settled_by
        if {*atom[1:]} & {*conflict.condition.atom[1:]}
    ]
    first = min(filter(None, [conflict.set_by, *supplying, number]))
    since = f" since step {conflict.set_by}, {plan[conflict.set_by - 1]}" if conflict.set_by else ""
    explanation = (
        f"Step {number}, {plan[number - 1]}, needs {conflict.condition}, but {_denial(conflict.condition)}{since}."
    )
    return PlanVerdict(False, explanation, "precondition", number, first, (str(conflict.condition),), plan)


def _denial(condition: SignedAtom) -> str:
    """That the condition fails, in words where its predicate reads as an adjective or a preposition."""
    predicate, *terms = condition.atom
    negation = "not " if condition.holds else ""
    if len(terms) == 2 and (predicate.endswith("ed") or predicate in ("adjacent", "=")):
        return f"{terms[0]} and {terms[1]} are {negation}{predicate.replace('=', 'the same')}"
    if len(terms) == 2 and predicate in ("on", "in", "at"):
        return f"{terms[0]} is {negation}{predicate} {terms[1]}"
    if len(terms) == 1 and (predicate.endswith("ed") or predicate in ("clear", "clean", "free", "empty", "open")):
        return f"{terms[0]} is {negation}{predicate}"
    return "that is false"
