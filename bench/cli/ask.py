from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from apizoo import InputError, load_catalog
from bench.cli import detector_options as options
from bench.cli.ask_catalog import ask_for_call
from bench.cli.highlight import say_disagreements, say_highlighted
from bench.cli.model_options import BackendOption, BaseUrlOption, EngineOption, MaxTokensOption, open_model
from bench.cli.output import JsonOption, PythonOption, say, say_json, warn
from bench.cli.parsing import Argument, Option
from bench.detectors.settings import DETECTORS, DetectorSettings
from bench.models.embedders import DEFAULT_EMBEDDER, make_embedder
from bench.models.spec import DEFAULT_MODEL

if TYPE_CHECKING:
    from bench.asking.grounded import GroundedAnswer


def command(
    question: Annotated[str, Argument(help="What you want to know or do.")],
    document: options.DocumentOption = None,
    search: options.SearchOption = False,
    search_provider: options.ProviderOption = None,
    search_url: options.SearchUrlOption = None,
    search_folder: options.SearchFolderOption = None,
    detector: Annotated[
        str | None, Option(help=f"{', '.join(DETECTORS)}. [default: combined; without sources, self-check]")
    ] = None,
    threshold: options.ThresholdOption = None,
    on_doubt: Annotated[str, Option(help="For a flagged sentence: regenerate, hedge or withhold.")] = "regenerate",
    min_words: Annotated[int, Option(minimum=0, help="Retrieve and append until so many words have passed.")] = 0,
    top_k: Annotated[int, Option(minimum=1, help="Passages from each reference in a round.")] = 3,
    nli_model: options.NliModelOption = None,
    weights: options.WeightsOption = None,
    allow_creative: options.CreativeOption = False,
    catalog: Annotated[str | None, Option(help="Answer with a call that this catalog has verified.")] = None,
    python: PythonOption = None,
    choice: Annotated[str | None, Option(help="catalog: where several APIs fit, the number or id of yours.")] = None,
    retriever: Annotated[str, Option(help="catalog: bm25, dense or hybrid.")] = "hybrid",
    model: Annotated[str, Option(help="A name or a folder.")] = DEFAULT_MODEL,
    backend: BackendOption = None,
    base_url: BaseUrlOption = None,
    engine_option: EngineOption = None,
    embedder: options.EmbedderOption = DEFAULT_EMBEDDER,
    embedder_url: options.EmbedderUrlOption = None,
    max_rounds: Annotated[int, Option(help="The most rounds of appending, or of repair.")] = 3,
    max_tokens: MaxTokensOption = None,
    as_json: JsonOption = False,
) -> None:
    """Get an answer from your documents or a search, with every sentence checked; or a call verified by a catalog."""
    has_sources = any((document, search, search_provider, search_url, search_folder))
    if catalog is not None and any((has_sources, detector, min_words, nli_model, weights, allow_creative)):
        raise InputError("--catalog checks a call by itself: it takes no document, search, detector or --min-words")
    if catalog is None and (choice or python):
        raise InputError(f"{'--choice' if choice else '--python'} is for --catalog")
    with closing(open_model(model, backend, base_url, engine_option)) as asked:
        if catalog is not None:
            finding = {"retriever": retriever, "embedder": make_embedder(embedder, embedder_url)}
            loaded = load_catalog(catalog, python=python)
            ask_for_call(
                question, loaded, asked, choice, as_json, max_rounds=max_rounds, max_tokens=max_tokens, **finding
            )
            return
        from bench.asking.grounded import ask_grounded, default_detector

        name = detector or default_detector(has_sources)
        answer = ask_grounded(
            question,
            asked,
            documents=document or (),
            search=options.chosen_search(search, search_provider, search_url, search_folder),
            detector=DetectorSettings(
                name, threshold, nli_model, weights, allow_creative, False, embedder, embedder_url
            ),
            on_doubt=on_doubt,
            min_words=min_words,
            max_rounds=max_rounds,
            top_k=top_k,
            max_tokens=max_tokens,
        )
    if as_json:
        say_json({"answer": answer.text} | {name: value for name, value in asdict(answer).items() if name != "pieces"})
    else:
        _show(answer)
    if not has_sources:
        warn("No source was used, and the model checked only itself. Give --document or --search.")
    elif not answer.sources:
        warn("The search found nothing, so the model was not asked.")
    if answer.words < min_words:
        cause = "--max-rounds was reached" if len(answer.drafts) == max_rounds else "the sources ran out"
        warn(f"Only {answer.words} of {min_words} words passed the check before {cause}.")


def _show(answer: "GroundedAnswer") -> None:
    say_highlighted(answer.pieces, "")
    notes = []
    for sentence in answer.sentences:
        if sentence.flagged and sentence.evidence:
            notes += [f"Flagged: {sentence.text}", f"  closest evidence: {sentence.evidence}"]
        if sentence.replaces:
            notes.append(f"Flagged and written again: {sentence.replaces}")
    for number, source in enumerate(answer.sources, 1):
        notes.append(f"[{number}] {source.location}: {' '.join(source.text.split())[:70]}")
    if notes:
        say()
    for note in notes:
        say(note)
    say_disagreements(answer.disagreements)
