"""Tool calls: native ones in each provider's shape, and written ones in each model family's format."""

from apizoo.reading.tools.call import PythonCalls, ToolCall, Untyped
from apizoo.reading.tools.native import read_native
from apizoo.reading.tools.written import find_written

__all__ = ["PythonCalls", "ToolCall", "Untyped", "find_written", "read_native"]
