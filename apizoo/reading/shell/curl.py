"""The requests that a `curl` command makes."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from apizoo.reading.evaluation.urls import PLACEHOLDER
from apizoo.reading.expressions import HOLE, OPAQUE, Value
from apizoo.reading.http import make_request, text_body
from apizoo.reading.shell.curl_options import BY_LETTER, TAKES_VALUE, is_option
from apizoo.reading.uses import ClientKeyword, Command, HttpRequest

Option = tuple[str, str]  # its long name and its value; a word that is no option has the name ''

_DATA = ("--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json")
_FORM = ("--form", "--form-string")
_FIELD_ATTRIBUTE = re.compile(r";\s*(?:type|filename|headers|encoder)=")
_STANDS_FOR_A_PATH = re.compile(r"(?i).\$\{?(?:[1-9@*]|(?:api_)?(?:path|endpoint|route)\b)")
_STARTS_AS_URL = re.compile(r"[^\s/]*://|[$<{]|/\w|(?:localhost|[A-Z][A-Z0-9_]++|[\w-]++(?:\.[\w-]++)++)(?::\d++)?/")
_MOST_URLS = 20


def read_curl(command: Command, standard_input: str | None = None, *, is_elided: bool = False) -> list[HttpRequest]:
    """Of a command that `is_elided`, some options are left to the reader."""
    groups: list[list[Option]] = [[]]
    for name, value in _options(command.words[1:]):
        if name == "--next":
            groups.append([])
        groups[-1].append((name, standard_input if standard_input and value == "@-" else value))
    return [_request(command, url, options, is_elided) for options in groups for url in _urls(options)]


def _urls(options: Sequence[Option]) -> list[str]:
    """After the first, a word that names no scheme is more likely a stray one."""
    words = [value for name, value in options if name in ("", "--url") and _STARTS_AS_URL.match(value)]
    return ([word for word in words if "://" in word] or sorted(words, key=lambda word: "/" not in word)[:1])[
        :_MOST_URLS
    ]


def _request(command: Command, url: str, options: Sequence[Option], is_elided: bool) -> HttpRequest:
    given = dict(options)
    has_more = is_elided or "--config" in given
    data = [_encoded(name, value) for name, value in options if name in _DATA + _FORM]
    queries = [_encoded(name, value) for name, value in options if name == "--url-query"]
    if "--get" in given:
        data, queries = [], data + queries
    implied = "HEAD" if "--head" in given else "PUT" if "--upload-file" in given else "POST" if data else "GET"
    method = given.get("--request", "" if has_more and implied == "GET" else implied).upper()
    body: tuple[Value, bool] = (
        (OPAQUE, False) if "--upload-file" in given or (has_more and not data) else text_body(data)
    )
    whole_url = url + "".join(("&" if "?" in url or index else "?") + query for index, query in enumerate(queries))
    request = make_request(command, method if method.isalpha() else None, whole_url, *body)
    request.url_is_whole = not _STANDS_FOR_A_PATH.search(url.partition("?")[0])
    request.query_is_whole &= not has_more
    request.keywords = tuple(ClientKeyword("curl", name) for name in given if name and not is_option(name))
    return request


def _encoded(option: str, value: str) -> str:
    """As it would stand in a query or a form. What comes from a file is a hole."""
    if option in _FORM:
        name, _, content = value.partition("=")
        if option == "--form":
            content = HOLE if content.startswith(("@", "<")) else _FIELD_ATTRIBUTE.split(content)[0]
            content = content[1:-1].replace('\\"', '"') if content[:1] == content[-1:] == '"' else content
        return f"{name}={_quoted(content)}"
    if option == "--url-query" and value.startswith("+"):  # already encoded
        return value[1:]
    if option in ("--data-urlencode", "--url-query"):
        name, mark, content = [*re.split("([=@])", value, maxsplit=1), "", ""][:3]
        return f"{name}={_quoted(content) if mark == '=' else HOLE}" if name and mark else HOLE
    return HOLE if value.startswith("@") and option != "--data-raw" else value


def _quoted(content: str) -> str:
    is_open = HOLE in content or PLACEHOLDER.fullmatch(content) or "${" in content
    return HOLE if is_open else quote(content, errors="replace")


def _options(words: list[str]) -> Iterator[Option]:
    """`-sXPOST` is taken apart."""
    remaining = iter(words)
    for word in remaining:
        if re.match(r"--\w", word):
            written, equals, value = word.partition("=")
            name = written.replace("--expand-", "--", 1)
            yield name, next(remaining, "") if name in TAKES_VALUE and not equals else value
        elif word.startswith("-"):
            for index, letter in enumerate(word[1:], 2):
                if (name := BY_LETTER.get(letter, "")) in TAKES_VALUE:
                    yield name, word[index:] or next(remaining, "")
                    break
                if name or letter.isalnum():
                    yield name or f"-{letter}", ""
        else:
            yield "", word
