"""The tools that a logged request offered."""

from dataclasses import dataclass, field
from typing import Any

from apizoo.formats.logs.gemini_schema import json_schema
from apizoo.messages.fields import UnreadableError, decoded, first, objects, shown, text_of

_DECLARATIONS = ("functionDeclarations", "function_declarations")
# Gemini's own tools. Those of the first kind are called as functions that the request does not declare.
_GEMINI_OPEN = {"computeruse", "mcpservers"}
_GEMINI_BUILT_IN = {
    *("googlesearch", "googlesearchretrieval", "googlemaps", "codeexecution", "urlcontext", "filesearch"),
    *("retrieval", "enterprisewebsearch", "parallelaisearch", "exaaisearch"),
}


@dataclass
class Offered:
    functions: list[dict[str, Any]] = field(default_factory=list)  # a tool list
    without_schema: set[str] = field(default_factory=set)  # the names of the other tools
    is_open: bool = False  # there may be tools that it does not name


def read_offered(tools: Any) -> Offered:
    offered = Offered()
    if isinstance(tools, dict) and "tools" in tools:  # an MCP server's reply, perhaps one page of several
        tools, offered.is_open = tools["tools"], first(tools, "nextCursor", "next_cursor") is not None
    for tool in objects([*map(decoded, tools)] if isinstance(tools, list) else tools, "tools"):
        _add(offered, tool)
    return offered


def _add(offered: Offered, tool: dict[str, Any]) -> None:
    kind = text_of(tool, "type")
    own = inner if isinstance(inner := first(tool, "function", "custom"), dict) else tool
    name = text_of(own, "name")
    if kind == "namespace":
        for member in objects(tool.get("tools"), "tools"):
            _add(offered, member)
            _add(offered, member | {"name": f"{name}.{member.get('name')}"})
    elif name and (kind in (None, "function") or first(own, "input_schema", "inputSchema", "parameters")):
        offered.functions.append(own)
    elif kind and kind != "function":
        offered.without_schema.add(name or kind)
        offered.is_open |= kind == "tool_search" and tool.get("execution") == "client"
    else:
        fields = {key.replace("_", "").lower() for key, value in tool.items() if value is not None}
        if not fields & {"functiondeclarations", *_GEMINI_OPEN, *_GEMINI_BUILT_IN}:
            raise UnreadableError(f"a tool is not understood: {shown(tool)}")
        offered.is_open |= bool(fields & _GEMINI_OPEN)
        for declaration in objects(first(tool, *_DECLARATIONS), _DECLARATIONS[0]):
            _add(offered, declaration | {"parameters": json_schema(declaration.get("parameters"))})
