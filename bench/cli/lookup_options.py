"""The options that ask whether a name exists elsewhere, for every command that judges."""

from typing import TYPE_CHECKING, Annotated

from bench.cli.parsing import Option

if TYPE_CHECKING:
    from bench.lookups import StoredLookups

LookUpOption = Annotated[
    bool, Option(help="Ask PyPI for imports that are not installed, and a hub for models that its catalog lacks.")
]
IndexUrlOption = Annotated[str | None, Option(help="Look imports up in this index, as in https://pypi.org/simple.")]
HubUrlOption = Annotated[str | None, Option(help="Look models up on this hub, as in https://huggingface.co.")]


def open_lookups(look_up: bool, index_url: str | None, hub_url: str | None) -> "StoredLookups | None":
    """None unless an option asks for look-ups. Nothing is sent until an answer needs it."""
    if not look_up and index_url is None and hub_url is None:
        return None
    from bench.lookups import StoredLookups

    return StoredLookups(look_up, index_url, hub_url)
