"""Scanning files one at a time, so that memory does not grow with their number."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from apizoo import Catalog, load_catalog
from apizoo.locate import source_parts
from apizoo.reading.excerpt import Span
from apizoo.reading.limits import TooComplexError
from apizoo.reading.uses import HttpRequest, Import
from apizoo.secrets import masked, masked_each
from bench.judge.lookups import Lookups
from bench.progress import Progress
from bench.scanning.checking import SourceChecker
from bench.scanning.files import find_files
from bench.scanning.interpreter import Interpreter, find_interpreter
from bench.scanning.project import OwnModules
from bench.scanning.reading import read_uses
from bench.scanning.results import FileFinding, Totals, Unread
from bench.scanning.silencing import silenced_spans
from bench.scanning.sources import read_source, unreadable
from bench.scanning.sources.source import UnreadError

logger = logging.getLogger(__name__)


def scan(
    paths: str | Path | Iterable[str | Path],
    *,
    python: str | Path | None = None,
    catalog: str | Path | Catalog | None = None,
    lookups: Lookups | None = None,
) -> dict[str, Any]:
    """Check files and folders against an environment or a catalog. Gives what `scan --json` prints."""
    scanner = Scanner([paths] if isinstance(paths, str | Path) else paths, python, catalog, lookups)
    findings = [*masked_each(each.as_json() for each in scanner.findings())]
    return {**masked(scanner.summary()), "findings": findings}


class Scanner:
    def __init__(
        self,
        paths: Iterable[str | Path],
        python: str | Path | None,
        catalog: str | Path | Catalog | None,
        lookups: Lookups | None = None,
        *,
        as_hook: bool = False,
    ) -> None:
        """Raises InputError for a path, an interpreter or a catalog that cannot be used."""
        named = [Path(path).expanduser() for path in paths]
        files = find_files(named, any_named=as_hook)
        self.totals = Totals(
            unread=[Unread(str(folder), None, unreadable(error)) for folder, error in files.unlisted.items()]
        )
        self.interpreter = None
        if catalog is None:
            catalog = "env"
        if _needs_interpreter(catalog):
            given = python and Interpreter(str(python), "from --python")
            self.interpreter = given or find_interpreter(named, trusts_project=as_hook)
            python, self.totals.not_started = self.interpreter.path, self.interpreter.not_started
            if found := self.totals.not_started:
                logger.warning(
                    "%s is in the scanned tree, so it is not started; --python %s would start it.", found, found
                )
        elif python:
            logger.warning("--python is not used: this catalog is not read from it.")
        if not isinstance(catalog, Catalog):
            catalog = load_catalog(catalog, python=python, listed=False)
        self.catalog = _refusing(catalog, tuple(map(os.path.realpath, files.readable)))
        self._checker = SourceChecker(self.catalog, lookups)
        if not self._checker.has_routes:
            files.pass_over_javascript()
        self._files = files.readable
        self.totals.other_languages.update(file.suffix.lower() or file.name for file in files.other_languages)
        asked_for = {each.installed.package.partition(".")[0] for each in catalog.members if each.installed}
        self._own_modules = OwnModules(self._checker.has_module, asked_for)

    def findings(self, progress: Progress = lambda label, done, total: None) -> Iterator[FileFinding]:
        """One for each use that is not silenced. The totals are whole once the last has been taken."""
        try:
            yield from self._findings(progress)
        finally:  # a worker is told of one scan's files, so it can serve no other
            self._checker.close()

    def _findings(self, progress: Progress) -> Iterator[FileFinding]:
        for done, path in enumerate(self._files):
            progress("files", done, len(self._files))
            try:
                found = self._scan(path)
            except (UnreadError, TooComplexError, RecursionError) as error:
                cause = "it nests too deeply" if isinstance(error, RecursionError) else str(error)
                self.totals.unread.append(Unread(str(path), getattr(error, "line", None), cause))
                continue
            self.totals.files += 1
            for each in found:
                self.totals.add(each.finding)
                yield each
        progress("files", len(self._files), len(self._files))

    def summary(self) -> dict[str, Any]:
        python = self.interpreter.path if self.interpreter else None
        return {"catalog": self.catalog.name, "python": python, **self.totals.as_json()}

    def _scan(self, path: Path) -> list[FileFinding]:
        source = read_source(path)
        part, broken = read_uses(source, with_javascript=self._checker.has_routes)
        imported = (use.target.root.path for use in part.uses if isinstance(use, Import))
        part.own_modules = self._own_modules.of(path, imported)
        silenced, found, file = silenced_spans(source), [], str(path)
        of_requests: set[tuple[Span, str]] = set()
        for use, finding in self._checker.check(source.text, part):
            span = use.span or Span(0, 0)
            if silenced and finding.is_fault and _overlaps(span, silenced):
                self.totals.silenced += 1
                continue
            if broken and use in broken:
                finding = replace(finding, name="python", explanation=f"this statement {broken[use]}")
            if isinstance(use, HttpRequest):  # a function makes its request once for each call to it
                if (key := (span, finding.explanation)) in of_requests:
                    continue
                of_requests.add(key)
            end = source.place(span.end) if finding.is_fault else None
            found.append(FileFinding(file, finding, end, source.cell_place(span.start)))
        return found


def _needs_interpreter(catalog: str | Path | Catalog) -> bool:
    parts = source_parts(catalog) if isinstance(catalog, str) else ()
    return any(part in ("env", "env:") or part.startswith("package:") for part in parts)


def _refusing(catalog: Catalog, files: tuple[str, ...]) -> Catalog:
    """The catalog, told never to import these files."""
    installed = catalog.installed and replace(catalog.installed, judged_files=files)
    return replace(catalog, installed=installed, parts=tuple(_refusing(part, files) for part in catalog.parts))


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(other.start < span.end and span.start < other.end for other in others)
