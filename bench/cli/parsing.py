"""argparse parsers from annotated functions. Typer reads the same way, but its import is half of `check`'s time."""

import argparse
import inspect
from collections.abc import Callable, Mapping
from types import UnionType
from typing import Any, get_args, get_origin

Command = Callable[..., None]


class Option:
    def __init__(self, *flags: str, help: str, minimum: float | None = None, many: bool = False) -> None:
        """A list option may be repeated; with `many`, one flag also takes several values."""
        self.flags = flags
        self.help = help
        self.minimum = minimum
        self.many = many


class Argument(Option):
    """Given by position."""


def add_commands(
    parser: argparse.ArgumentParser, commands: Mapping[str, Command | tuple[str, Mapping[str, Command]]]
) -> None:
    """A command is a function, or a group's description with its own commands."""
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, command in commands.items():
        text = command[0] if isinstance(command, tuple) else inspect.getdoc(command) or ""
        own = subparsers.add_parser(name, help=text.partition("\n")[0], description=text, allow_abbrev=False)
        if isinstance(command, tuple):
            add_commands(own, command[1])
        else:
            own.set_defaults(function=command)
            for parameter in inspect.signature(command).parameters.values():
                _add_parameter(own, parameter)


def _add_parameter(parser: argparse.ArgumentParser, parameter: inspect.Parameter) -> None:
    kind, option = get_args(parameter.annotation)
    if isinstance(kind, UnionType):
        kind = get_args(kind)[0]
    is_list = get_origin(kind) is list
    is_required = parameter.default is parameter.empty
    shown_default = (
        "" if is_required or kind is bool or parameter.default is None else f" [default: {parameter.default}]"
    )
    settings: dict[str, Any] = {"help": (option.help + shown_default).replace("%", "%%")}
    if kind is not bool:
        settings["type"] = _converter(get_args(kind)[0] if is_list else kind, option.minimum)
    if isinstance(option, Argument):
        if is_required:
            parser.add_argument(parameter.name, nargs="+" if is_list else None, **settings)
        else:
            parser.add_argument(parameter.name, nargs="*" if is_list else "?", default=parameter.default, **settings)
        return
    if kind is bool:
        settings["action"] = "store_true"
    elif is_list:
        settings |= {"action": "extend", "nargs": "+" if option.many else 1}
    flags = option.flags or ["--" + parameter.name.replace("_", "-")]
    default = None if is_required else parameter.default
    parser.add_argument(*flags, dest=parameter.name, required=is_required, default=default, **settings)


def _converter(kind: Callable[[str], Any], minimum: float | None) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            value = kind(text)
        except ValueError:
            wanted = "a whole number" if kind is int else "a number"
            raise argparse.ArgumentTypeError(f"'{text}' is not {wanted}") from None
        if minimum is not None and not value >= minimum:
            raise argparse.ArgumentTypeError(f"it must be at least {minimum}")
        return value

    return convert
