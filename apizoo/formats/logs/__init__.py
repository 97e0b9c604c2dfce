"""Logged conversations, in the shapes of OpenAI, Anthropic, Gemini and OpenTelemetry."""

from apizoo.formats.logs.lines import Log
from apizoo.formats.logs.offered import Offered, read_offered
from apizoo.formats.logs.turn import LoggedCall, Turn, UnreadableError

__all__ = ["Log", "LoggedCall", "Offered", "Turn", "UnreadableError", "read_offered"]
