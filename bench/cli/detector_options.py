"""The options that choose a detector and its references, for `detect`, `fit` and `ask`."""

from pathlib import Path
from typing import Annotated

from apizoo import InputError
from bench.cli.parsing import Option
from bench.detectors.settings import DEFAULT_NLI_MODEL
from retrievers import Search

DocumentOption = Annotated[
    list[Path] | None, Option(help="Your own reference: text, Markdown or PDF. May be repeated.")
]
SearchOption = Annotated[bool, Option("--search", help="Send the question to a search service, by default Wikipedia.")]
ProviderOption = Annotated[str | None, Option(help="Search with this: mediawiki, searxng or folder.")]
SearchUrlOption = Annotated[str | None, Option(help="Search at this address.")]
SearchFolderOption = Annotated[Path | None, Option(help="Search the documents in this folder. Nothing is sent out.")]
ThresholdOption = Annotated[float | None, Option(help="A score above it is flagged. [default: the detector's own]")]
NliModelOption = Annotated[str | None, Option(help=f"nli, grounding: the classifier. [default: {DEFAULT_NLI_MODEL}]")]
WeightsOption = Annotated[Path | None, Option(help="combined: a file that `fit` wrote. [default: the shipped one]")]
CreativeOption = Annotated[bool, Option("--allow-creative", help="self-check: let creative writing pass.")]
EmbedderOption = Annotated[str, Option(help="The embedding model that finds the closest texts.")]
EmbedderUrlOption = Annotated[str | None, Option(help="An OpenAI-compatible server for it.")]
LabelsOption = Annotated[Path | None, Option(help="Rows of id and hallucinated, if the input has no labels.")]
HalfOption = Annotated[str | None, Option(help="even or odd: only the rows whose source_id is so.")]
JournalOption = Annotated[Path | None, Option(help="Where work done is kept. [default: --out with .journal added]")]


def chosen_search(search: bool, provider: str | None, url: str | None, folder: Path | None) -> Search | None:
    """None, unless one of the options asks for a search."""
    from bench.detectors.sources import open_search

    if folder and (url or provider not in (None, "folder")):
        raise InputError("--search-folder is a search of its own; give it without another provider or --search-url")
    if folder:
        return open_search("folder", folder)
    return open_search(provider or "mediawiki", url) if search or provider or url else None
