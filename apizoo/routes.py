"""Building the API of an HTTP operation."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from apizoo.model import Api, Parameter
from apizoo.signature import variable_for

PATH_PARAMETER = re.compile(r"\{([^{}]*)\}")
OPEN_BODY = Parameter("fields", kind="var_keyword", location="body")


def route_key(method: str, path: str) -> str:
    """Routes that differ only in their parameters' names are one."""
    return f"{method.upper()} {PATH_PARAMETER.sub('{}', path).rstrip('/')}"


def template_path(path: str) -> str:
    """`:id`, `<id>` and `{{id}}` all become `{id}`."""
    path = re.sub(
        r"\{\{([^{}]+)\}\}|<(?:\w+:)?([^<>/]+)>|(?<=/):(\w+)", lambda m: "{" + m.group(m.lastindex or 0) + "}", path
    )
    return "/" + path.lstrip("/")


def route_api(method: str, path: str, parameters: Iterable[Parameter], server: str = "") -> Api:
    """Parameters that the path names are added where they are not declared."""
    method = method.upper()
    in_path = dict.fromkeys(PATH_PARAMETER.findall(path))
    listed = {
        (each.location, each.name): each for each in parameters if each.location != "path" or each.name in in_path
    }
    first = [listed.pop(("path", name), Parameter(name, location="path")) for name in in_path]
    ordered = [*(replace(each, required=True) for each in first), *listed.values()]
    uses = Counter(each.name for each in ordered)
    unique = tuple(
        replace(each, name=f"{each.location}:{each.name}") if uses[each.name] > 1 and each.location != "path" else each
        for each in ordered
    )
    return Api(
        f"{method} {path}", _own_request(method, path, unique, server), parameters=unique, method=method, path=path
    )


def fields_by_argument(method: str, parameters: Sequence[Parameter]) -> dict[str, list[Parameter]]:
    """The named fields that go in `params` and in `json`. The method places those that may go in either."""
    anywhere = "query" if method in ("GET", "HEAD", "DELETE") else "body"
    named = [each for each in parameters if each.kind != "var_keyword"]
    return {
        argument: [each for each in named if each.location.replace("any", anywhere) == location]
        for argument, location in (("params", "query"), ("json", "body"))
    }


def _own_request(method: str, path: str, parameters: Sequence[Parameter], server: str) -> str:
    base = server.rstrip("/") if re.match(r"https?://[^{}]+$", server) else "{base_url}"
    url = base + PATH_PARAMETER.sub(lambda match: "{" + variable_for(match.group(1)) + "}", path)
    arguments = [("f" if "{" in url else "") + repr(url)]
    for keyword, fields in fields_by_argument(method, parameters).items():
        names = [each.wire_name for each in fields if each.required]
        if names:
            arguments.append(f"{keyword}={{{', '.join(f'{name!r}: {variable_for(name)}' for name in names)}}}")
    arguments += ["json=body" for each in parameters if each.required and each.location == "payload"]
    if method == "TRACE":
        return f"requests.request('TRACE', {', '.join(arguments)})"
    return f"requests.{method.lower()}({', '.join(arguments)})"
