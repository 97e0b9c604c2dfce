"""An API's own call, in each language that a run can ask for."""

from dataclasses import replace

from apizoo.model import Api, Catalog
from bench.kinds import kind_of

LANGUAGES = {"python": "Python", "javascript": "JavaScript", "curl": "curl"}


def in_language(api: Api, catalog: Catalog, language: str) -> Api:
    """A catalog writes its calls in Python."""
    servers = next((member.servers for member in catalog.members if api.id in member.by_id), ())
    return replace(api, call=kind_of(api).example(language, servers))
