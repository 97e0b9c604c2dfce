"""From a written step to its preconditions and effects."""

from dataclasses import dataclass
from itertools import combinations

from bench.judge.nearest import nearest
from bench.planning.model import Action, Atom, Problem, SignedAtom
from bench.planning.steps import Step


@dataclass(frozen=True)
class BoundStep:
    preconditions: tuple[SignedAtom, ...]
    effects: dict[Atom, bool]
    settled_by: tuple[Atom, ...] = ()  # the facts that gave the parameters which were left out


class MalformedStepError(Exception):
    def __init__(self, kind: str, explanation: str) -> None:
        super().__init__(explanation)
        self.kind = kind


def bind_step(step: Step, problem: Problem, state: set[Atom]) -> BoundStep:
    action = problem.actions.get(step.action)
    if action is None:
        raise MalformedStepError(
            "unknown_action", f"there is no action {step.action}; the actions are {', '.join(problem.actions)}"
        )
    values, settled_by = _parameter_values(step, action, problem, state)
    for parameter, name in values.items():
        if name not in problem.objects:
            raise MalformedStepError(
                "unknown_object",
                f"there is no object {name}; the nearest are {', '.join(nearest(name, problem.objects))}",
            )
        if not problem.objects[name].intersection(types := action.parameters[parameter]):
            raise MalformedStepError(
                "wrong_type", f"{action.name} needs a {' or '.join(types)} for {parameter}, and {name} is none"
            )
    effects = [effect.bound(values) for effect in action.effects]
    # What a step both deletes and adds stays true.
    changes = {effect.atom: effect.holds for effect in sorted(effects, key=lambda effect: effect.holds)}
    return BoundStep(tuple(each.bound(values) for each in action.preconditions), changes, settled_by)


def _parameter_values(
    step: Step, action: Action, problem: Problem, state: set[Atom]
) -> tuple[dict[str, str], tuple[Atom, ...]]:
    missing = len(action.parameters) - len(step.arguments)
    if missing == 0:
        return dict(zip(action.parameters, step.arguments, strict=True)), ()
    if missing > 0 and problem.infers_parameters:
        settled = {name: found for name in action.parameters if (found := _settled(name, action, problem, state))}
        for left_out in combinations(settled, missing):
            written = dict(
                zip((name for name in action.parameters if name not in left_out), step.arguments, strict=True)
            )
            return written | {name: settled[name][0] for name in left_out}, tuple(
                a for name in left_out for a in settled[name][1]
            )
    takes = f"{len(action.parameters)} ({', '.join(action.parameters)})"
    explanation = f"{action.name} is given {len(step.arguments)} argument(s), and takes {takes}"
    raise MalformedStepError("wrong_arity", explanation)


def _settled(parameter: str, action: Action, problem: Problem, state: set[Atom]) -> tuple[str, list[Atom]] | None:
    """The one object that meets the preconditions which mention this parameter alone, with those facts."""
    own = [each for each in action.preconditions if each.holds and {*each.atom} & {*action.parameters} == {parameter}]
    facts = {name: [each.bound({parameter: name}).atom for each in own] for name in problem.objects}
    fitting = [(name, atoms) for name, atoms in facts.items() if atoms and state.issuperset(atoms)]
    return fitting[0] if len(fitting) == 1 else None
