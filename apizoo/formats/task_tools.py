"""The fields of a task that calls tools: `tools`, and the accepted values of its `calls`."""

from typing import Any

from apizoo.formats.logs import read_offered
from apizoo.formats.tool_schemas import UnreadShapeError, tool_schema
from apizoo.messages.fields import UnreadableError, decoded, objects, shown
from apizoo.model import WantedCall


def read_task_tools(written: Any) -> tuple[dict[str, Any], ...]:
    """A tool list in any provider's shape. Raises UnreadableError for a tool that could not be offered to a model."""
    offered = read_offered(decoded(written))
    if offered.without_schema or offered.is_open:
        which = ", ".join(sorted(offered.without_schema)) or "some tools"
        raise UnreadableError(
            f"'tools' has no schema for {which}; a task's tools must be functions, all of them listed"
        )
    tools: dict[str, dict[str, Any]] = {}
    for function in offered.functions:
        if (name := function["name"].strip()) in tools:
            raise UnreadableError(f"two tools are named {name}")
        try:
            schema = tool_schema(function) or {}
        except UnreadShapeError as key:
            raise UnreadableError(f"the '{key}' of the tool {name} is not understood") from None
        tools[name] = {"name": name, "description": str(function.get("description") or ""), "parameters": schema}
    return tuple(tools.values())


def read_wanted_calls(written: Any) -> tuple[WantedCall, ...]:
    calls = objects(written, "calls")
    for call in calls:
        values = next(iter(call.values()), None)
        if len(call) != 1 or not isinstance(values, dict) or not all(isinstance(v, list) for v in values.values()):
            raise UnreadableError(
                f"each of 'calls' must be {{tool: {{parameter: [accepted values]}}}}, not {shown(call)}"
            )
    return tuple(calls)
