"""Where a server is, and how to speak of it without a credential that its command or URL may hold."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from apizoo.errors import InputError

TOKEN_VARIABLE = "BENCH_MCP_TOKEN"
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
_PIECE = re.compile(r"[^\s=:@/?&#,\"']{4,}")


@dataclass(frozen=True, repr=False)
class Address:
    label: str  # the program or the host, which is safe to show
    private: tuple[str, ...]  # the rest of what was written
    url: str = ""
    command: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    def without_secrets(self, text: str) -> str:
        """A server's or a library's message may repeat whatever it was given."""
        given = [*self.private, *(value for name, value in os.environ.items() if _SECRET_NAME.search(name))]
        words = {piece for each in given for form in (each, unquote(each)) for piece in (form, *_PIECE.findall(form))}
        for word in sorted((word for word in words if len(word) > 3), key=len, reverse=True):
            text = text.replace(word, "***")
        return text


def read_address(written: str) -> Address:
    """Of what follows `mcp:`."""
    written = written.strip()
    return _of_url(written) if re.match(r"[A-Za-z][\w+.-]*://", written) else _of_command(written)


def _of_url(url: str) -> Address:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise InputError("mcp: the URL's host or port is not valid") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("mcp: a URL starts with http:// or https://, and a host")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    private = (parts.username or "", parts.password or "", parts.path, parts.query, parts.fragment)
    return Address(f"{parts.scheme}://{host}{f':{port}' if port else ''}", private, url=url)


def _of_command(line: str) -> Address:
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise InputError(f"mcp: the command cannot be split into words: {str(error).lower()}") from None
    variables = {}
    while words and _ASSIGNMENT.match(words[0]):
        name, _, value = words.pop(0).partition("=")
        variables[name] = value
    if not words:
        raise InputError("mcp: needs a command or a URL, as in 'mcp:python server.py'")
    command = tuple(os.path.expanduser(word) for word in words)  # noqa: PTH111 (Path would rewrite URLs)
    label = Path(command[0].split()[0]).name if command[0].strip() else ""
    return Address(label, (*variables.values(), *command[1:]), command=command, variables=variables)
