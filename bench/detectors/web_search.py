"""MediaWiki and SearXNG."""

import html
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from bench.detectors.search_service import SearchService
from retrievers import Passage, SearchError

_PAGE_SIZE = 10
_MOST_PAGES = 9
_LONGEST_QUERY = 300  # Wikipedia's limit
_FEWER_WORDS = (5, 3, 2)
_QUESTION_WORDS = frozenset(
    "a about an and are can could did do does explain for how i in is it many me much of on or please s tell that the "
    "there to was were what when where which who whom whose why would you".split()
)

Page = tuple[list[Passage], bool]  # and whether another may follow


class WebSearch(ABC):
    def __init__(self, service: SearchService) -> None:
        self._service = service
        self.name = f"{type(self).__name__} {service.url}"

    def results(self, query: str) -> Iterator[Passage]:
        seen: set[Passage] = set()
        for number in range(_MOST_PAGES):
            try:
                passages, has_more = self._page(query[:_LONGEST_QUERY], number)
            except (AttributeError, KeyError, TypeError):
                raise self._service.error("did not answer in its documented form; is the address right?") from None
            new = [passage for passage in dict.fromkeys(passages) if passage not in seen]
            seen.update(new)
            yield from (passage for passage in new if passage.text)
            if not (new and has_more):
                return

    @abstractmethod
    def _page(self, query: str, number: int) -> Page: ...


class MediaWiki(WebSearch):
    def __init__(self, url: str | None = None) -> None:
        hint = (
            "Wikimedia limits or blocks clients that give no contact; set BENCH_CONTACT to an e-mail address or a URL"
        )
        hints = {} if os.environ.get("BENCH_CONTACT") else dict.fromkeys((403, 429), hint)
        super().__init__(SearchService(_with_path(url or "https://en.wikipedia.org", "/w/api.php"), hints=hints))

    def results(self, query: str) -> Iterator[Passage]:
        """A page must hold every word, so a query that finds nothing is tried with fewer."""
        for words in dict.fromkeys(_ever_shorter(query)):
            passages = super().results(words)
            if first := next(passages, None):
                yield first
                yield from passages
                return

    def _page(self, query: str, number: int) -> Page:
        # A question mark is a wildcard there.
        words = query.replace("?", " ").strip()
        body = self._query(list="search", srsearch=words, srlimit=_PAGE_SIZE, sroffset=number * _PAGE_SIZE)
        hits = body["query"]["search"]
        introductions = self._introductions([str(hit["pageid"]) for hit in hits])
        passages = []
        for hit in hits:
            introduction, snippet = introductions.get(str(hit["pageid"]), ""), _plain(hit.get("snippet"))
            text = "\n\n".join(filter(None, [introduction, "" if snippet in introduction else snippet]))
            address = f"{self._service.url.removesuffix('api.php')}index.php?curid={hit['pageid']}"
            passages.append(Passage(str(hit["title"]), address, text))
        return passages, "continue" in body

    def _introductions(self, ids: list[str]) -> dict[str, str]:
        """A snippet is a fragment. Only wikis with the TextExtracts extension give more."""
        try:
            body = self._query(prop="extracts", exintro=1, explaintext=1, pageids="|".join(ids)) if ids else {}
        except SearchError:
            return {}
        pages = body.get("query", {}).get("pages", {})
        return {page_id: str(page.get("extract") or "").strip() for page_id, page in pages.items()}

    def _query(self, **parameters: str | int) -> dict[str, Any]:
        body = self._service.get(action="query", format="json", **parameters)
        if error := body.get("error"):  # sent with status 200
            raise self._service.error(f"answered {error.get('code')}: {error.get('info')}")
        return body


class Searxng(WebSearch):
    def __init__(self, url: str | None = None) -> None:
        if not url:
            raise SearchError("SearXNG needs the address of an instance: give --search-url")
        address = f"{url.rstrip('/').removesuffix('/search')}/search"
        super().__init__(SearchService(address, hints={403: "add json to search.formats in its settings.yml"}))

    def _page(self, query: str, number: int) -> Page:
        body = self._service.get(q=query, format="json", pageno=number + 1)
        if not number and not body["results"] and (down := body.get("unresponsive_engines")):
            raise self._service.error(f"found nothing, and some of its engines did not answer: {down}")
        rows = body["results"]
        return [
            Passage(_plain(row.get("title")), str(row.get("url", "")), _plain(row.get("content"))) for row in rows
        ], True


WEB_PROVIDERS: dict[str, type[MediaWiki | Searxng]] = {"mediawiki": MediaWiki, "searxng": Searxng}


def _ever_shorter(query: str) -> Iterator[str]:
    """The query, its keywords, then fewer of them: names are kept longest, and then long words."""
    yield query
    words = [word for word in dict.fromkeys(re.findall(r"\w+", query)) if word.lower() not in _QUESTION_WORDS]
    is_name = {word: not word.islower() and not query.startswith(word) for word in words}
    ranked = sorted(words, key=lambda word: (not is_name[word], -len(word)))
    for count in (len(words), *_FEWER_WORDS) if words else ():
        yield " ".join(word for word in words if word in ranked[:count])


def _with_path(url: str, usual_path: str) -> str:
    url = url.rstrip("/")
    try:
        return url if urlsplit(url).path else url + usual_path
    except ValueError:
        return url


def _plain(markup: str | None) -> str:
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", markup or "")).split())
