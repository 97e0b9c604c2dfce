"""Where a server is, and how to speak of it without a credential that its command or URL may hold."""

import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from apizoo.errors import InputError
from apizoo.io.secrets import redacted

TOKEN_VARIABLE = "BENCH_MCP_TOKEN"
_USUAL_PORTS = {"http": 80, "https": 443}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PIECE = re.compile(r"[^\s=:@/?&#,\"']{4,}")


@dataclass(frozen=True, repr=False)
class Address:
    label: str  # the program or the host, which is safe to show
    private: tuple[str, ...]  # the rest of what was written
    url: str = ""
    command: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def token(self) -> str:
        """The one that was given for this scheme, host and port, among pairs such as `https://example.org=TOKEN`."""
        for pair in re.split(r"[\s,]+", os.environ.get(TOKEN_VARIABLE, "")):
            url, _, token = pair.partition("=")
            with suppress(InputError):
                if _of_url(url).label == self.label:
                    return token
        return ""

    def without_secrets(self, text: str) -> str:
        """A server's or a library's message may repeat whatever it was given."""
        forms = [form for each in (*self.private, self.token) for form in (each, unquote(each))]
        return redacted(text, [piece for form in forms for piece in (form, *_PIECE.findall(form))])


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
    if parts.scheme not in _USUAL_PORTS or not parts.hostname:
        raise InputError("mcp: a URL starts with http:// or https://, and a host")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    if port == _USUAL_PORTS[parts.scheme]:
        port = None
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
