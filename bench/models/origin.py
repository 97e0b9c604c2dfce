"""Where a model's replies come from, beyond its name: its servers, and the content of its files.

An origin is stored with replies, so it holds only short digests, and never an address or a key.
"""

import hashlib
import re
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl

from apizoo.model import digest
from bench.models.spec import ModelSpec, default_server
from bench.secrets import without_secrets

Origin = frozenset[str]  # a digest for each server of the model. Two origins that share one are the same model's

_FILE_OPTIONS = ("adapter", "chat_template", "tokenizer")
_MODEL_FILES = frozenset(".safetensors .bin .pt .pth .gguf .json .jinja .model .tiktoken .txt .py".split())
_LARGEST_READ = 64 * 2**20  # bytes; larger weights are known by their size and time


def origin_of(spec: ModelSpec) -> Origin:
    paths = [spec.options[name] for name in _FILE_OPTIONS if spec.options.get(name)]
    if spec.backend == "openai":
        servers = [*map(_address_digest, spec.base_urls or [default_server()])]
    else:
        servers = [""]
        paths.append(Path(spec.name, str(spec.options.get("subfolder") or "")))
    files = [files_digest(str(path)) for path in paths]
    return frozenset(digest([server, files])[:8] for server in servers)


def files_digest(name: str) -> str:
    """Of a file, or of the model's files in a folder. Empty for a name that is neither, such as a hub's."""
    try:
        path = Path(name).expanduser()
        files = [each for each in path.iterdir() if each.suffix in _MODEL_FILES] if path.is_dir() else [path]
        contents = [[each.name, _content(each)] for each in sorted(files) if each.is_file()]
    except (OSError, RuntimeError):  # a template's text is no path, and what cannot be read cannot be loaded
        return ""
    return digest(contents) if contents else ""


def _content(path: Path) -> str:
    status = path.stat()
    if status.st_size > _LARGEST_READ:
        return f"{status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def _address_digest(url: str) -> str:
    """Slow to compute, since private addresses are few enough to try."""
    place, _, query = re.sub(r"(?<=://)[^/@]*@", "", url.strip()).partition("?")
    address = digest([place.rstrip("/").lower(), without_secrets(dict(parse_qsl(query)))])
    return hashlib.scrypt(address.encode(), salt=b"server", n=2**14, r=8, p=1).hex()
