"""A plan as a Z3 formula. Its unsatisfiable core names the unmet condition and the step that made it so."""

from collections.abc import Sequence
from dataclasses import dataclass

import z3

from bench.planning.binding import BoundStep
from bench.planning.model import Atom, SignedAtom


@dataclass(frozen=True)
class Conflict:
    step: int  # 1-based; one past the last step for a goal
    condition: SignedAtom
    set_by: int  # the step whose effect contradicts it, or 0 for the initial state


def first_conflict(
    initial: frozenset[Atom], steps: Sequence[BoundStep], goals: Sequence[SignedAtom]
) -> Conflict | None:
    source, demands = _encode(initial, [*steps, BoundStep(tuple(goals), {})])
    solver = z3.SimpleSolver()
    solver.set("core.minimize", True)
    solver.from_string(source)
    effects = [z3.Bool(f"effect_{number}") for number in range(len(steps) + 1)]
    needs = [z3.Bool(f"need_{index}") for index in range(len(demands))]

    def core(count: int) -> dict[str, int] | None:
        """The core, if the first `count` demands cannot all be met."""
        if solver.check(*effects, *needs[:count]) == z3.sat:
            return None
        labels = (label.decl().name().partition("_") for label in solver.unsat_core())
        return {kind: int(number) for kind, _, number in labels}

    # A core may blame any unmet demand, so the search narrows until none lies before the one blamed.
    found, met = core(len(demands)), 0
    while found and met < found["need"]:
        middle = (met + found["need"] + 1) // 2
        if earlier := core(middle):
            found = earlier
        else:
            met = middle
    return Conflict(*demands[found["need"]], found["effect"]) if found else None


def _encode(initial: frozenset[Atom], steps: Sequence[BoundStep]) -> tuple[str, list[tuple[int, SignedAtom]]]:
    """An atom gets a new variable only when a step sets it, which stands in for frame axioms."""
    lines = [f"(declare-const effect_{number} Bool)" for number in range(len(steps) + 1)]
    current: dict[Atom, str] = {}
    demands: list[tuple[int, SignedAtom]] = []

    def tie(label: str, variable: str, value: bool) -> None:
        lines.append(f"(assert (=> {label} {variable if value else f'(not {variable})'}))")

    def assign(atom: Atom, value: bool, number: int) -> None:
        current[atom] = f"atom_{len(lines)}"
        lines.append(f"(declare-const {current[atom]} Bool)")
        tie(f"effect_{number}", current[atom], value)

    for number, step in enumerate(steps, 1):
        for condition in step.preconditions:
            atom = condition.atom
            if atom not in current:
                assign(atom, atom[1] == atom[2] if atom[0] == "=" else atom in initial, 0)
            lines.append(f"(declare-const need_{len(demands)} Bool)")
            tie(f"need_{len(demands)}", current[atom], condition.holds)
            demands.append((number, condition))
        for atom, value in step.effects.items():
            assign(atom, value, number)
    return "\n".join(lines), demands
