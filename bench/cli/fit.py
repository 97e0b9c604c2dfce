from pathlib import Path
from typing import Annotated

from bench.cli import detector_options as options
from bench.cli.output import JsonOption, command_line, say_json, show_table, split_list, warn
from bench.cli.parsing import Option
from bench.cli.terminal import resumable_progress
from bench.detectors.settings import COMBINED_MODELS
from bench.models.embedders import DEFAULT_EMBEDDER


def command(
    answers: Annotated[Path, Option("--input", help="Rows as for `detect`, with a source and a label.")],
    out: Annotated[Path, Option(help="The file to write, for --weights.")],
    labels: options.LabelsOption = None,
    half: options.HalfOption = None,
    nli_model: Annotated[str, Option(help="The classifiers to combine.")] = ",".join(COMBINED_MODELS),
    embedder: options.EmbedderOption = DEFAULT_EMBEDDER,
    embedder_url: options.EmbedderUrlOption = None,
    journal: options.JournalOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the combined detector on your own labelled answers."""
    from dataclasses import asdict

    from bench.detectors.jobs.fit import fit_detector

    with resumable_progress() as progress:
        weights = fit_detector(
            answers,
            out,
            nli_models=split_list(nli_model),
            embedder=embedder,
            embedder_url=embedder_url,
            labels=labels,
            half=half,
            journal=journal,
            command=command_line(),
            progress=progress,
        )
    if as_json:
        say_json(asdict(weights) | {"out": str(out)})
    else:
        show_table(["signal", "weight"], [[name, f"{weight:.3f}"] for name, weight in weights.coefficients.items()])
        warn(f"Fitted on {weights.answers} answers, and written to {out}")
