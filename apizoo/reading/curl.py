"""The request that a `curl` command makes."""

from apizoo.reading.expressions import OPAQUE
from apizoo.reading.http import make_request, text_body
from apizoo.reading.uses import Command, HttpRequest

_DATA = ("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json")
_FORM = ("-F", "--form", "--form-string")
_TAKES_VALUE = frozenset(
    "-X --request --url --url-query -H --header -u --user -o --output -A --user-agent -b --cookie -c "
    "--cookie-jar -e --referer -m --max-time --connect-timeout -w --write-out -x --proxy -T --upload-file "
    "--cacert -E --cert --key --retry --oauth2-bearer -D --dump-header --resolve".split()
).union(_DATA, _FORM)


def read_curl(command: Command) -> HttpRequest | None:
    options = _options(command.words[1:])

    def values(*names: str) -> list[str]:
        return [value for name, value in options if name in names]

    url = next((word for word in values("--url", "") if "/" in word), None)
    if url is None:
        return None
    data, queries = values(*_DATA, *_FORM), values("--url-query")
    if values("-G", "--get"):
        data, queries = [], data + queries
    implied = (
        "HEAD" if values("-I", "--head") else "PUT" if values("-T", "--upload-file") else "POST" if data else "GET"
    )
    url += "".join(("&" if "?" in url or index else "?") + query for index, query in enumerate(queries))
    request = make_request(command, [implied, *values("-X", "--request")][-1].upper(), url, *text_body(data))
    if values("-T", "--upload-file"):
        request.body = OPAQUE
    return request


def _options(words: list[str]) -> list[tuple[str, str]]:
    """Each option with its value, `-sXPOST` taken apart; a word that is no option has the name ''."""
    options, remaining = [], iter(words)
    for word in remaining:
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            options.append((name, next(remaining, "") if name in _TAKES_VALUE and not equals else value))
        elif word.startswith("-"):
            for index, letter in enumerate(word[1:], 2):
                takes_value = f"-{letter}" in _TAKES_VALUE
                options.append((f"-{letter}", word[index:] or next(remaining, "") if takes_value else ""))
                if takes_value:
                    break
        else:
            options.append(("", word))
    return options
