from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from apizoo.io.files import read_text
from bench.cli.model_options import BackendOption, BaseUrlOption, EngineOption, MaxTokensOption, open_model
from bench.cli.output import INCOMPLETE, JsonOption, say, say_json, warn
from bench.cli.parsing import Option
from bench.models.spec import DEFAULT_MODEL

ProblemOption = Annotated[str, Option(help="A PDDL problem file; or, without --domain, blocks or cleaning.")]
DomainOption = Annotated[Path | None, Option(help="A PDDL domain file.")]


def verify(
    problem: ProblemOption,
    plan: Annotated[Path, Option(help="A file with the plan.")],
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a plan, and show the steps behind its first failure."""
    from bench.planning.solve import problem_files
    from bench.planning.verify import verify_plan

    verdict = verify_plan(*problem_files(problem, domain), read_text(plan, may_be_empty=True))
    if as_json:
        say_json(asdict(verdict) | {"counterexample": verdict.counterexample})
        return
    say(f"{'Valid' if verdict.valid else 'Not valid'}. {verdict.explanation}")
    for number, step in enumerate(verdict.counterexample, verdict.first_step or 1):
        say(f"  {number}. {step}")


def solve(
    problem: ProblemOption,
    domain: DomainOption = None,
    model: Annotated[str, Option(help="A name or a folder.")] = DEFAULT_MODEL,
    backend: BackendOption = None,
    base_url: BaseUrlOption = None,
    engine_option: EngineOption = None,
    max_rounds: Annotated[int, Option(help="The most times to ask.")] = 5,
    feedback: Annotated[str, Option(help="explained, or bare for 'not valid' alone.")] = "explained",
    max_tokens: MaxTokensOption = None,
    temperature: Annotated[float, Option(minimum=0, help="0 takes the likeliest token.")] = 0.0,
    seed: Annotated[int, Option(help="For sampling.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Ask a model for a plan, feed each failure back, and ask again."""
    from bench.planning.solve import problem_files, solve_plan

    with closing(open_model(model, backend, base_url, engine_option)) as planner:
        solution = solve_plan(
            *problem_files(problem, domain),
            planner,
            max_rounds=max_rounds,
            feedback=feedback,
            max_tokens=max_tokens,
            temperature=temperature,
            seed=seed,
        )
    if as_json:
        last = asdict(solution.rounds[-1].verdict) if solution.rounds else {"valid": False}
        say_json(last | asdict(solution))
    else:
        for number, each in enumerate(solution.rounds, 1):
            say(f"Round {number}{' (repeated)' if each.repeated else ''}: {', '.join(each.verdict.plan) or 'no steps'}")
            say(f"  {each.verdict.explanation}")
        say("Verified." if solution.verified else "Unverified: no plan passed.")
    if solution.error:
        warn(f"error: {solution.error}")
        raise SystemExit(INCOMPLETE)


command = ("Verify plans against PDDL, or have a model plan until one passes.", {"verify": verify, "solve": solve})
