"""Commands: those of a shell, `curl` among them, and requests written as `GET /path`."""

from apizoo.reading.shell.script import ShellScope
from apizoo.reading.shell.starts import commands_with_options, may_hold_commands, take_commands

__all__ = ["ShellScope", "commands_with_options", "may_hold_commands", "take_commands"]
