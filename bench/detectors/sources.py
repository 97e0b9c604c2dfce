"""The two references, a user's documents and a trusted search, as passages."""

import logging
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from apizoo import InputError
from apizoo.model import digest
from bench.detectors.chunks import split_sentences
from bench.detectors.documents import SUFFIXES, read_document
from retrievers import Passage, Search
from retrievers.search import LocalSearch

logger = logging.getLogger(__name__)

PROVIDERS = ("mediawiki", "searxng", "folder")

_PASSAGE_CHARACTERS = 700


def open_search(provider: str = "mediawiki", location: str | Path | None = None) -> Search:
    """`location` is the service's address, or the folder. Nothing is sent until it is asked."""
    if provider == "google":
        raise InputError(
            "Google has closed its Custom Search API, as of 2027-01-01. Choose searxng, to search the web through an "
            "instance at --search-url; mediawiki, for Wikipedia or another wiki; or folder, for your own documents"
        )
    if provider not in PROVIDERS:
        raise InputError(f"unknown search provider '{provider}'; choose from {', '.join(PROVIDERS)}")
    if provider != "folder":
        from bench.detectors.web_search import WEB_PROVIDERS

        return WEB_PROVIDERS[provider](str(location) if location else None)
    if not location or not Path(location).is_dir():
        raise InputError("the folder provider needs a folder: give --search-folder", location)
    passages = [*_folder_passages(Path(location))]
    if not passages:
        raise InputError(f"holds no document that can be read: {', '.join(SUFFIXES)}", location)
    return LocalSearch(passages, digest([passage.text for passage in passages]))


def _folder_passages(folder: Path) -> Iterator[Passage]:
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in SUFFIXES and path.is_file() and not is_hidden:
            try:
                yield from document_passages([path])
            except InputError as error:
                logger.warning("Left out of the search: %s", error)


def document_passages(paths: Iterable[str | Path]) -> list[Passage]:
    return [Passage(path.name, str(path), text) for path in map(Path, paths) for text in _pieces(read_document(path))]


def _pieces(text: str) -> Iterator[str]:
    """Runs of whole sentences. One that is long enough ends with its paragraph."""
    start = end = 0
    for sentence in split_sentences(text):
        limit = _PASSAGE_CHARACTERS // 3 if "\n\n" in text[end : sentence.start] else _PASSAGE_CHARACTERS
        if end - start > limit:
            yield text[start:end].strip()
            start = end
        end = sentence.end
    if end > start:
        yield text[start:end].strip()


def excerpt(text: str, about: str, characters: int) -> str:
    """The whole text if it fits; otherwise the parts of it that share most words with `about`, in their order."""
    if len(text) <= characters:
        return text
    chosen: list[Passage] = []
    for passage in _searchable(text).results(about):
        characters -= len(passage.text)
        if chosen and characters < 0:
            break
        chosen.append(passage)
    return "\n\n".join(passage.text for passage in sorted(chosen, key=lambda each: int(each.location)))


@lru_cache(maxsize=4)
def _searchable(text: str) -> LocalSearch:
    return LocalSearch([Passage("", str(place), piece) for place, piece in enumerate(_pieces(text))])
