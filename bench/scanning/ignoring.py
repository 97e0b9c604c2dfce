"""What git ignores: from git itself in a repository, and from its files of patterns where git cannot say."""

import os
import re
import shutil
import string
import subprocess
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

_GIT_SECONDS = 60
# A repository's own settings can name programs: a monitor, hooks, and the transport that fetches a missing object.
_GIT_OPTIONS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_GIT_VARIABLES = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE")  # a hook is given these

_PIECE = re.compile(r"\\.|\*+|\[[!^]?+\]?+(?:\[:\w*:\]|\\.|[^\]\\])*+\]|.", re.DOTALL)
_IN_BRACKETS = re.compile(r"\[:(\w*):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class _Rule(NamedTuple):
    pattern: re.Pattern[str]  # of a whole path, with a character for each byte
    is_negated: bool
    is_for_folders: bool


@dataclass(frozen=True)
class Ignored:
    """What is ignored in one folder."""

    folder: Path  # a real path
    rules: tuple[_Rule, ...] = ()  # the last that matches decides
    listed: frozenset[str] = frozenset()  # the files that git does not ignore, and their folders

    @classmethod
    def within(cls, folder: Path) -> "Ignored":
        """A folder that is asked for is read even if it is ignored."""
        folder = folder.resolve()
        root = next((each for each in (folder, *folder.parents) if _is_repository(each)), folder)
        ignored = cls._at_root(root)
        for name in folder.relative_to(root).parts:
            if ignored._matches(name, is_folder=True):
                return cls._at_root(folder)
            ignored = ignored.inside(name)
        return replace(ignored, listed=_listed_by_git(folder, root)) if _is_repository(root) else ignored

    @classmethod
    def _at_root(cls, folder: Path) -> "Ignored":
        return cls(folder, (*_read(folder / ".git/info/exclude", folder), *_read(folder / ".gitignore", folder)))

    def inside(self, name: str) -> "Ignored":
        folder = self.folder / name
        if _is_repository(folder):
            return self.within(folder)
        return Ignored(folder, (*self.rules, *_read(folder / ".gitignore", folder)), self.listed)

    def has(self, name: str, *, is_folder: bool) -> bool:
        if self.listed and _spelling(self.folder / name) in self.listed:
            return False
        # git lists nothing of a folder that it cannot open, which must not be passed over in silence.
        return True if self.listed and not is_folder else self._matches(name, is_folder=is_folder)

    def _matches(self, name: str, *, is_folder: bool) -> bool:
        path = _as_bytes(self.folder / name) if self.rules else ""
        for rule in reversed(self.rules):
            if (is_folder or not rule.is_for_folders) and rule.pattern.fullmatch(path):
                return not rule.is_negated
        return False


def _is_repository(folder: Path) -> bool:
    return os.path.lexists(folder / ".git")


def _listed_by_git(folder: Path, root: Path) -> frozenset[str]:
    """Empty where there is no git, or it refuses the repository."""
    git = shutil.which("git")
    if not git or not Path(git).is_absolute() or (root != root.parent and Path(git).resolve().is_relative_to(root)):
        return frozenset()
    command = [git, *_GIT_OPTIONS, f"--work-tree={root}", "ls-files", "-z", "-co", "--exclude-standard"]
    variables = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
    try:
        done = subprocess.run(
            command, cwd=folder, env=variables | _GIT_VARIABLES, capture_output=True, check=True, timeout=_GIT_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return frozenset()
    listed = set()
    for name in filter(None, done.stdout.split(b"\0")):
        path = folder / os.fsdecode(name)
        while path != folder and (spelling := _spelling(path)) not in listed:
            listed.add(spelling)
            path = path.parent
    return frozenset(listed)


def _spelling(path: Path) -> str:
    """On macOS and Windows, git's index may spell a name otherwise than the disk."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _as_bytes(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode("latin-1")


def _read(file: Path, folder: Path) -> Iterator[_Rule]:
    """As gitignore(5) has it. A pattern that git cannot use matches nothing."""
    content = b""
    with suppress(OSError):
        if file.is_file() and not file.is_symlink():
            content = file.read_bytes().removeprefix(b"\xef\xbb\xbf")
    for line in content.decode("latin-1").split("\n"):
        pieces = _PIECE.findall(line.removesuffix("\r"))
        while pieces[-1:] == [" "]:
            pieces.pop()
        if pieces and pieces[0] != "#":
            with suppress(ValueError):
                yield _rule(pieces, folder)


def _rule(pieces: list[str], folder: Path) -> _Rule:
    is_negated, is_for_folders = pieces[0] == "!", pieces[-1] == "/"
    pieces = pieces[1:] if is_negated else pieces
    pieces = pieces[:-1] if is_for_folders else pieces
    segments: list[list[str]] = [[]]
    for piece in pieces:
        if piece in ("/", "\\/"):
            segments.append([])
        else:
            segments[-1].append(piece)
    pattern = re.escape(_as_bytes(folder).rstrip("/"))
    if "/" not in "".join(pieces):
        pattern += "(?:/.*)?"
    elif pieces[0] == "/":
        segments.pop(0)
    for number, segment in enumerate(segments, 1):
        if len(segment) == 1 and segment[0].startswith("**"):
            pattern += "/.+" if number == len(segments) else "(?:/.*)?"
        else:
            pattern += "/" + _name_pattern(segment)
    return _Rule(re.compile(pattern, re.DOTALL), is_negated, is_for_folders)


def _name_pattern(pieces: list[str]) -> str:
    between_stars = [""]
    for piece in pieces:
        if piece.startswith("*"):
            between_stars.append("")
        else:
            between_stars[-1] += _character_pattern(piece)
    if len(between_stars) == 1:
        return between_stars[0]
    first, *middle, last = between_stars
    # The earliest place for each part is as good as any, so many stars cost no time.
    return first + "".join(f"(?>[^/]*?{each})" for each in middle) + f"[^/]*{last}"


def _character_pattern(piece: str) -> str:
    if piece in ("[", "\\"):
        raise ValueError(piece)
    if piece == "?":
        return "[^/]"
    if not piece.startswith("["):
        return re.escape(piece[-1])
    is_negated, members = piece[1] in "!^", ""
    for name, low, high in _IN_BRACKETS.findall(piece[2:-1] if is_negated else piece[1:-1]):
        if not low and name not in _CLASSES:
            raise ValueError(piece)
        members += f"{re.escape(low)}-{re.escape(max(low, high))}" if low else _CLASSES[name]
    return f"[^/{members}]" if is_negated else f"(?!/)[{members}]"
