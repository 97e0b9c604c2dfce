"""How each service is asked for one name. Each function says yes or no, or raises NoAnswerError."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from apizoo.io.web import Response
from bench.lookups.client import LookupClient, NoAnswerError

_SIMPLE_API = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
_QUARANTINED = re.compile(
    r"""project-status["'][^>}]*["']quarantined["']|["']quarantined["'][^>}]*project-status["']"""
)
_NO_FILES = re.compile(r'(?:\s|<(?!a\b|form\b|script\b)[^<>]*>)+|\{.*"files"\s*:\s*\[\s*\].*', re.DOTALL)
_GZIP = b"\x1f\x8b"


class Service(NamedTuple):
    url: str  # its public address
    ask: Callable[[LookupClient, str], bool]
    surely_has: tuple[str, ...]  # its "no" is believed only once it has shown one of these


def _ask_index(client: LookupClient, project: str) -> bool:
    """PEP 503 and PEP 691: a page names its project or its files, or is empty. PEP 792: a quarantined one is gone."""
    response = client.get(f"{project}/", _SIMPLE_API, size=2**16)
    page = response.body.decode(errors="replace").lower()
    if not _is_found(response, missing=(404, 410)) or _QUARANTINED.search(page):
        return False
    if project not in re.sub(r"[-_.]+", "-", page) and not _NO_FILES.fullmatch(page):
        raise NoAnswerError("did not answer with a project's page")
    return True


def _ask_hugging_face(client: LookupClient, model: str) -> bool:
    """A renamed model is redirected to. One that is missing gets 401, as a private one does: neither is public."""
    response = client.get(f"api/models/{model}", "application/json")
    if response.headers.get("X-Error-Code") in ("GatedRepo", "DisabledRepo"):
        return True
    if not _is_found(response, missing=(401, 404)):
        return False
    try:
        record = json.loads(response.body)
    except (ValueError, RecursionError):
        record = None
    if not (isinstance(record, dict) and record.keys() & {"id", "modelId"}):
        raise NoAnswerError("did not answer with a model's record")
    return True


def _ask_github(client: LookupClient, name: str) -> bool:
    """For `owner/repository/ref/entry`: whether its `hubconf.py`, which is parsed and never run, has that entry."""
    folder, _, entry = name.rpartition("/")
    response = client.get(f"{folder}/hubconf.py")
    if not _is_found(response):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            return entry in _callables(ast.parse(response.body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise NoAnswerError("did not answer with a hubconf.py that parses") from None


def _callables(node: ast.AST) -> Iterator[str]:
    """The names that a module defines, imports, or binds to what may be a function."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.ImportFrom(names=aliases):
                yield from (alias.asname or alias.name for alias in aliases)
            case ast.Assign(targets=targets, value=ast.Call() | ast.Lambda() | ast.Name() | ast.Attribute()):
                yield from (target.id for target in targets if isinstance(target, ast.Name))
            case ast.If() | ast.Try() | ast.ExceptHandler():
                yield from _callables(child)


def _ask_tensorflow_hub(client: LookupClient, path: str) -> bool:
    """An unknown handle may be redirected to a general page, so only the start of an archive says yes."""
    response = client.get(f"{path}?tf-hub-format=compressed", size=len(_GZIP))
    return _is_found(response) and response.body == _GZIP


def _is_found(response: Response, missing: Collection[int] = (404,)) -> bool:
    if response.status != 200 and response.status not in missing:
        raise NoAnswerError(f"answered {response.status}")
    return response.status == 200


SERVICES = {
    "index": Service("https://pypi.org/simple", _ask_index, ("pip", "requests", "numpy", "setuptools")),
    "huggingface": Service("https://huggingface.co", _ask_hugging_face, ("openai-community/gpt2", "bert-base-uncased")),
    "torchhub": Service("https://raw.githubusercontent.com", _ask_github, ("pytorch/vision/HEAD/resnet50",)),
    "tfhub": Service("https://tfhub.dev", _ask_tensorflow_hub, ("google/nnlm-en-dim128/2", "google/spice/2")),
    "kaggle": Service(
        "https://www.kaggle.com", _ask_tensorflow_hub, ("models/deepmind/i3d-kinetics/tensorFlow1/400/1",)
    ),
}
