from collections import Counter
from pathlib import Path

import pytest

from bench import InputError, solve_plan, verify_plan
from bench.planning.solve import problem_files
from support.data import SHARED, needs_shared, read_lines
from support.doubles import ScriptedModel

BLOCKS, CLEANING = problem_files("blocks", None), problem_files("cleaning", None)
TOWER = "pickup(B), stack(B,A), pickup(C), stack(C,B)"
WRONG_TOWER = "pickup(A), stack(A,B), pickup(C), stack(C,B)"


@pytest.mark.parametrize(
    "plan",
    [
        TOWER,
        "(pickup b)\n(stack b a) ; (pickup a)\n(PICK-UP c)\n(stack c b)\n; cost = 4 (unit cost)",
        "Plan (four steps):\n1. pickup(B)\n2. stack(B, A) - now (on b a)\n"
        "3. pickup('C')\n4. **stack(x=C, y=B)**\nSo stack(C, B) ends it.",
        "First pickup(B) and stack(B, A). Then (pickup c), and finally stack (C, B) (see above).",
        "Step 1: Pick up block B\nStep 2: Stack B on A.\n"
        "Step 3: Pick up C from the table\nStep 4: Stack block C on top of block B",
        f"<think>{WRONG_TOWER}</think>Not this:\n```\n{WRONG_TOWER}\n```\nbut this:\n```lisp\n{TOWER}\n```",
        "1. Put B on A:\n   pickup(B)\n   stack(B, A)\n2. Put C on B:\n   pickup(C)\n   stack(C, B)",
    ],
)
def test_ways_to_write_a_plan(plan):
    verdict = verify_plan(*BLOCKS, plan)
    assert verdict.valid
    assert len(verdict.plan) == 4


def test_the_run_of_steps_behind_a_failure():
    verdict = verify_plan(*BLOCKS, WRONG_TOWER + ", pickup(A)")
    assert (verdict.step, verdict.unmet) == (4, ("(clear b)",))
    assert verdict.counterexample == ("stack(a, b)", "pickup(c)", "stack(c, b)")


@pytest.mark.parametrize(
    ("plan", "kind", "step"),
    [
        ("pickup(B), stack(B, A)", "goal", None),
        ("It cannot be done.", "goal", None),
        ("pickup(B), throw(B)", "unknown_action", 2),
        ("1. pickup(B)\n2. Juggle it\n3. stack(B, A)", "unknown_action", 2),
        ("pickup(D)", "unknown_object", 1),
        ("pickup(B), stack(A)", "wrong_arity", 2),
        ("pickup(B), pickup(C), throw(B)", "precondition", 2),
        ("pickup(B), pickup(B), stack(B, A)", "precondition", 2),
    ],
)
def test_kinds_of_failure(plan, kind, step):
    verdict = verify_plan(*BLOCKS, plan)
    assert verdict.valid is False
    assert verdict.kind == kind
    assert verdict.step == step


def test_the_cleaning_robot():
    there = "".join(
        f"move_to_room({room})\nclean_room({room})\n"
        for room in ("bedroom", "dining room", "kitchen", "office", "gameroom")
    )
    back = "".join(f"move_to_room({room})\n" for room in ("office", "dining_room", "bedroom", "bedroom, bathroom"))
    assert verify_plan(*CLEANING, f"clean_room()\n{there}{back}").valid
    verdict = verify_plan(*CLEANING, f"{there}move_to_room(bedroom)")
    assert verdict.counterexample == ("move_to_room(gameroom)", "clean_room(gameroom)", "move_to_room(bedroom)")
    assert verdict.explanation.endswith("gameroom and bedroom are not connected.")
    Path("strict.pddl").write_text(CLEANING[1].read_text().replace("bench: infer-parameters", ""))
    assert verify_plan(CLEANING[0], "strict.pddl", there).kind == "wrong_arity"


def test_types_negation_and_equality():
    Path("d.pddl").write_text(
        "(define (domain d) (:types van - vehicle place) (:predicates (at ?v ?p) (shut ?p))"
        "(:action go :parameters (?v - vehicle ?a ?b - place) :precondition (and (not (= ?a ?b)) (not (shut ?b)))"
        ":effect (and (at ?v ?b) (not (at ?v ?a)))))"
    )
    Path("p.pddl").write_text("(define (problem p) (:objects v - van x y z - place) (:init (shut z)) (:goal (at v y)))")
    plans = ("(go v x y)", "(go x x y)", "(go v y y)", "(go v x z)")
    assert [verify_plan("d.pddl", "p.pddl", plan).kind for plan in plans] == [
        None,
        "wrong_type",
        "precondition",
        "precondition",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (":typing", ":durative-actions", "line 7: unsupported PDDL: :durative-actions"),
        (":precondition (held ?x)", ":precondition (or (held ?x))", "unsupported PDDL: or"),
        ("(not (held ?x))))", "(when (held ?x) (clear ?x))))", "unsupported PDDL: when"),
        ("(:types block)", "(:functions (cost))", "unsupported PDDL: :functions"),
        (":precondition (held ?x)", ":precondition (hold ?x)", "'hold' is not declared"),
        ("(:types block)", "(:types block", "never closed"),
    ],
)
def test_what_is_refused(old, new, message):
    Path("d.pddl").write_text(BLOCKS[0].read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        verify_plan("d.pddl", BLOCKS[1], TOWER)


def test_solving_feeds_the_counterexample_back():
    model = ScriptedModel(lambda request: TOWER if "b is not clear" in request.messages[-1]["content"] else WRONG_TOWER)
    assert [each.verdict.valid for each in solve_plan(*BLOCKS, model).rounds] == [False, True]
    assert not solve_plan(*BLOCKS, model, feedback="bare", max_rounds=2).verified


def test_the_commands(cli, serve):
    Path("plan.txt").write_text(WRONG_TOWER, "utf-16")
    verdict = cli("plan", "verify", "--domain", BLOCKS[0], "--problem", BLOCKS[1], "--plan", "plan.txt", "--json").json
    assert verdict["valid"] is False
    assert verdict["step"] == 4
    assert "stack(a, b)" in verdict["explanation"]
    assert cli("plan", "solve", "--problem", "blocks", "--base-url", serve(lambda body: TOWER).url).out.endswith(
        "Verified.\n"
    )


def planbench(name):
    for row in read_lines(SHARED / f"planbench/{name}.jsonl"):
        Path("p.pddl").write_text(row["problem_pddl"])
        yield row, verify_plan(SHARED / f"planbench/{row['domain']}.pddl", "p.pddl", "\n".join(row["plan"]))


@pytest.mark.slow
@needs_shared
def test_planbench():
    checked = list(planbench("plans"))
    assert sum(verdict.valid == row["valid"] for row, verdict in checked) >= 599
    # The record's simulator stops at any line of prose, which is passed over here.
    assert all(verdict.step == row["sim_step"] for row, verdict in checked if row["sim_result"] != "syntax")
    solved = Counter(row["domain"] for row, verdict in planbench("backprompting") if verdict.valid)
    assert solved == {"blocksworld": 41, "logistics": 35, "mystery_blocksworld": 5}
