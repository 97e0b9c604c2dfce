from pathlib import Path
from typing import Annotated, Any

from bench.cli import detector_options as options
from bench.cli.highlight import say_disagreements, say_highlighted
from bench.cli.model_options import BackendOption, BaseUrlOption, EngineOption, model_spec
from bench.cli.output import INCOMPLETE, JsonOption, say, say_json, show_table, warn
from bench.cli.parsing import Option
from bench.cli.terminal import resumable_progress
from bench.detectors.settings import DETECTORS, DetectorSettings
from bench.models.embedders import DEFAULT_EMBEDDER

_FOOTNOTE = (
    "95% intervals, from resampling whole sources. A baseline is granted the threshold that suits these rows best."
)


def command(
    answers: Annotated[Path, Option("--input", help="Rows of id, response, source and question; or a run's folder.")],
    detector: Annotated[str, Option(help=", ".join(DETECTORS) + ".")] = "combined",
    out: Annotated[Path | None, Option(help="The scores, as JSON Lines. [default: a file in results/runs]")] = None,
    threshold: options.ThresholdOption = None,
    document: options.DocumentOption = None,
    search: options.SearchOption = False,
    search_provider: options.ProviderOption = None,
    search_url: options.SearchUrlOption = None,
    search_folder: options.SearchFolderOption = None,
    labels: options.LabelsOption = None,
    by: Annotated[str | None, Option(help="Evaluate for each value of this field. [default: task]")] = None,
    half: options.HalfOption = None,
    limit: Annotated[int | None, Option(help="Check a fixed sample of N rows; with --by, N of each group.")] = None,
    model: Annotated[
        str | None, Option(help="The model of self-check, qa and perplexity. [default: a small one]")
    ] = None,
    backend: BackendOption = None,
    base_url: BaseUrlOption = None,
    engine_option: EngineOption = None,
    concurrency: Annotated[int | None, Option(minimum=1, help="Requests in flight, or the batch size.")] = None,
    nli_model: options.NliModelOption = None,
    weights: options.WeightsOption = None,
    allow_creative: options.CreativeOption = False,
    no_perplexity: Annotated[bool, Option("--no-perplexity", help="grounding: load no language model.")] = False,
    embedder: options.EmbedderOption = DEFAULT_EMBEDDER,
    embedder_url: options.EmbedderUrlOption = None,
    journal: options.JournalOption = None,
    show: Annotated[int, Option(minimum=0, help="How many of the flagged answers to print, worst first.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Score answers or prose for hallucination, with no catalog. Given labels or a run, say how well that works."""
    from bench.detectors.jobs.score import default_model, detect
    from retrievers import SearchError

    settings = DetectorSettings(
        detector, threshold, nli_model, weights, allow_creative, not no_perplexity, embedder, embedder_url
    )
    with resumable_progress(SearchError) as progress:
        found = detect(
            answers,
            settings,
            out,
            model=model_spec(model or default_model(detector), backend, base_url, engine_option, concurrency),
            documents=document or (),
            search=options.chosen_search(search, search_provider, search_url, search_folder),
            labels=labels,
            by=by,
            half=half,
            limit=limit,
            journal=journal,
            progress=progress,
        )
    flagged = [row for row in found.rows if row["flagged"]]
    errors = [row["error"] for row in found.rows if row["score"] is None]
    scored = len(found.rows) - len(errors)
    undecided = sum(row["flagged"] is None for row in found.rows) - len(errors)
    if as_json:
        overall = next((row for row in found.evaluation if row["group"] == "all"), {})
        counts = {"n": scored, "flagged": len(flagged), "undecided": undecided, "errors": len(errors)}
        counts["complete"] = found.complete
        figures = {name: value for name, value in overall.items() if name.startswith(("auroc", "balanced"))}
        say_json({"detector": detector, "out": str(found.out), **counts, **figures, "evaluation": found.evaluation})
    else:
        _show_answers(found.rows, show)
        say(f"{len(flagged)} of {scored} answers flagged by {detector}, at a score above {settings.flags_above:g}.")
        if undecided:
            say(f"{undecided} more are undecided: {detector} could not check all that they claim.")
        if found.evaluation:
            _show_evaluation(found.evaluation)
        warn(f"Written to {found.out}")
    if errors:
        warn(f"Incomplete: {len(errors)} answer(s) have no score. The first error: {errors[0]}")
    elif not found.complete:
        warn(f"Incomplete: {detector} could check no sentence. Try another --model or --detector.")
    if not found.complete:
        raise SystemExit(INCOMPLETE)


def _show_answers(rows: list[dict[str, Any]], count: int) -> None:
    notable = [row for row in rows if row["flagged"] or row.get("disagreements")]
    for row in sorted(notable, key=lambda each: -each["score"])[:count]:
        say(f"{row['id']}: {row['score']:.2f}")
        say_highlighted(((" ".join(each["text"].split()), each["flagged"]) for each in row["chunks"]), indent="  ")
        for evidence in dict.fromkeys(each.get("evidence") for each in row["chunks"] if each["flagged"]):
            if evidence:
                say(f"  closest evidence: {evidence}")
        say_disagreements(row.get("disagreements", ()), "  ")
        for name, measures in row.get("references", {}).items():
            fluency = "" if measures["perplexity"] is None else f", perplexity {measures['perplexity']:.1f}"
            say(
                f"  {name}: BLEU {measures['bleu']:.1f}, ROUGE-1 {measures['rouge1']['fmeasure']:.2f}, "
                f"ROUGE-L {measures['rougeL']['fmeasure']:.2f}, similarity {measures['similarity']:.2f}{fluency}"
            )
        say()


def _show_evaluation(rows: list[dict[str, Any]]) -> None:
    def figure(row: dict[str, Any], name: str) -> str:
        return "" if row[name] is None else f"{row[name]:.3f} ({row[f'{name}_low']:.2f}-{row[f'{name}_high']:.2f})"

    cells = [
        [
            *(str(row[name]) for name in ("group", "scorer", "n", "hallucinated")),
            *(figure(row, name) for name in ("auroc", "balanced_accuracy")),
            "" if row["best_threshold"] is None else f"{row['best_threshold']:.4g}",
        ]
        for row in rows
    ]
    say()
    show_table(["group", "scorer", "n", "hallucinated", "AUROC", "balanced accuracy", "best threshold"], cells, 2)
    say(_FOOTNOTE)
    if any(row["auroc"] is None for row in rows):
        say("A group has no figures unless it has both hallucinated answers and others.")
