"""Logged conversations: finding them in a file's rows, with the tools that were offered."""

from apizoo.formats.logs.lines import Log
from apizoo.formats.logs.offered import Offered, read_offered
from apizoo.formats.logs.turn import Turn
from apizoo.messages.fields import UnreadableError

__all__ = ["Log", "Offered", "Turn", "UnreadableError", "read_offered"]
