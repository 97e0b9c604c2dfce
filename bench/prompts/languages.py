"""An HTTP operation's own call, in each language that a run can ask for."""

from collections.abc import Sequence
from dataclasses import replace

from apizoo.model import Api, Catalog, Parameter
from apizoo.routes import PATH_PARAMETER, fields_by_argument, with_variables
from apizoo.signature import variable_for

LANGUAGES = {"python": "Python", "javascript": "JavaScript", "curl": "curl"}


def in_language(api: Api, catalog: Catalog, language: str) -> Api:
    """A catalog writes its calls in Python."""
    if not api.method or language not in ("javascript", "curl"):
        return api
    servers = next((member.servers for member in catalog.members if api.id in member.by_id), ())
    server = next((url.rstrip("/") for url in servers if url.startswith("http") and "{" not in url), "{base_url}")
    fields = {
        name: [*filter(_is_required, each)] for name, each in fields_by_argument(api.method, api.parameters).items()
    }
    write = _fetch if language == "javascript" else _curl
    return replace(
        api,
        call=write(api.method, server + with_variables(api.path), fields["params"], fields["json"], _has_payload(api)),
    )


def _is_required(parameter: Parameter) -> bool:
    return parameter.required


def _has_payload(api: Api) -> bool:
    return any(each.required and each.location == "payload" for each in api.parameters)


def _with_query(url: str, query: Sequence[Parameter]) -> str:
    fields = "&".join(f"{each.wire_name}={{{each.wire_name}}}" for each in query)
    return f"{url}?{fields}" if fields else url


def _fetch(method: str, url: str, query: Sequence[Parameter], body: Sequence[Parameter], has_payload: bool) -> str:
    url = PATH_PARAMETER.sub(lambda found: f"${{{variable_for(found[1])}}}", _with_query(url, query))
    fields = ", ".join(f"{each.wire_name!r}: {variable_for(each.wire_name)}" for each in body)
    payload = "body" if has_payload else ""
    content = f"{{{fields}}}" if body else payload
    return f"fetch(`{url}`, {{method: '{method}'{f', body: JSON.stringify({content})' if content else ''}}})"


def _curl(method: str, url: str, query: Sequence[Parameter], body: Sequence[Parameter], has_payload: bool) -> str:
    url = PATH_PARAMETER.sub(lambda found: f"${{{variable_for(found[1]).upper()}}}", _with_query(url, query))
    fields = ", ".join(f'"{each.wire_name}": <{variable_for(each.wire_name)}>' for each in body)
    payload = "@body.json" if has_payload else ""
    content = f"'{{{fields}}}'" if body else payload
    return f'curl -X {method} "{url}"' + (f" --json {content}" if content else "")
