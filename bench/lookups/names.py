"""From a name in an answer to the names to ask for. Only what matches a pattern here ever reaches a URL."""

import re
from collections.abc import Iterator, Sequence

from packaging.utils import canonicalize_name

from apizoo.catalogs.import_names import in_namespace, is_hosted, is_standard, listed_distribution, looks_own, prefixes

_MODULE = re.compile(r"[A-Za-z](?:\w{0,78}[A-Za-z0-9])?(?:\.[A-Za-z]\w{0,78}(?<!_)\b){0,2}(?=\.|\Z)", re.ASCII)
_PROJECT = re.compile(r"[\"']?([A-Za-z0-9][\w.-]{0,78}[A-Za-z0-9])(?=$|[\[=<>~!\"'.,])", re.ASCII)
_CONVENTIONS = "python-{} py{} py-{} {}-python {}-py {}py django-{} apache-{} {}-sdk {}-client {}-core {}2 {}3".split()
_MOST_HINTS = 4
_LONGEST_SPLIT = 20

_PART = r"\w[\w.-]{0,95}"
_MODEL_ID = re.compile(rf"(?:{_PART}/)?{_PART}", re.ASCII)
_ENTRY_POINT = re.compile(rf"({_PART}/{_PART})(?::({_PART}(?:/{_PART}){{0,3}}))? (\w{{1,96}})", re.ASCII)
_HANDLE = re.compile(rf"https?://(?:tfhub\.dev|(?:www\.)?(kaggle)\.com(?=/models/))((?:/{_PART}){{2,12}})", re.ASCII)
# These loaders complete a bare name with an owner of their own.
_OWNERS = {"SentenceTransformer": "sentence-transformers", "CrossEncoder": "cross-encoder", "create_model": "timm"}


def project_names(module: str, hints: Sequence[str]) -> list[str]:
    """The projects that may hold `module`, likeliest first. Empty where an index's word on it would mean nothing."""
    match = _MODULE.match(module)
    # In a namespace, projects are named as their owners please: `google.iam` is in grpc-google-iam-v1.
    exempt = (is_standard, is_hosted, listed_distribution, in_namespace, looks_own)
    if not match or any(applies(module) for applies in exempt):
        return []
    root, *longer = map(canonicalize_name, prefixes(match[0]))
    offered = (canonicalize_name(found[1]) for found in map(_PROJECT.match, hints) if found)
    # What the answer says to install counts where its name is akin: it may install other things too.
    akin = [name for name in offered if any(len(word) > 2 and word in name for word in root.split("-"))]
    return [*dict.fromkeys([root, *longer, *akin[:_MOST_HINTS], *_customary_names(root)])]


def _customary_names(root: str) -> Iterator[str]:
    yield from (each.format(root) for each in _CONVENTIONS)
    yield root.replace("-", "")
    yield root.rstrip("0123456789-")
    if root.startswith("sk") and root != "sk":
        yield f"scikit-{root[2:].lstrip('-')}"
    if root.isalpha() and len(root) <= _LONGEST_SPLIT:  # `importlinter` is in import-linter
        yield from (f"{root[:cut]}-{root[cut:]}" for cut in range(3, len(root) - 2))


def model_names(hub: str, loader: str, resource: Sequence[str]) -> list[tuple[str, str]]:
    """Each service that may have the resource, with its name there."""
    text = " ".join(resource)
    if hub == "huggingface" and _MODEL_ID.fullmatch(text):
        owner = "/" not in text and _OWNERS.get(loader.rpartition(".")[2])
        return [(hub, name) for name in ([f"{owner}/{text}", text] if owner else [text])]
    if hub == "torchhub" and (match := _ENTRY_POINT.fullmatch(text)):
        return [(hub, f"{match[1]}/{ref}/{match[3]}") for ref in (match[2], "HEAD") if ref]
    if hub == "tensorflowhub" and (match := _HANDLE.fullmatch(text)):
        return [(match[1] or "tfhub", match[2].removeprefix("/"))]
    return []
