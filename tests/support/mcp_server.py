"""A real MCP server that lists its tools two to a page, over standard input or as an HTTP application."""

import os
import sys
from pathlib import Path

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import UNSUPPORTED_PROTOCOL_VERSION, ErrorData, JSONRPCError, ListToolsResult, Tool

SCHEMA = {
    "type": "object",
    "properties": {"port": {"type": "string"}, "seats": {"type": "integer", "maximum": 9, "default": None}},
    "required": ["port"],
}
NAMES = ["book_ferry", "cancel_ferry", "tide_table", "fare", "timetable"]


def ferries(mode="pages", called=Path("called")):
    async def list_tools(context, params):
        start = int(params.cursor) if params and params.cursor else 0
        names = [] if mode == "empty" else NAMES
        following = "2" if mode == "circle" else str(start + 2) if start + 2 < len(names) else None
        tools = [Tool(name=name, description=f"The {name}.", input_schema=SCHEMA) for name in names[start : start + 2]]
        return ListToolsResult(tools=tools, next_cursor=following)

    async def call_tool(context, params):
        called.touch()

    return Server("Island ferries", on_list_tools=list_tools, on_call_tool=call_tool)


async def main(mode):
    """An "old" server dies of a request that it does not know, and a "new" one refuses the handshake."""
    server = ferries(mode)
    passed, received = anyio.create_memory_object_stream(10)
    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as group, passed:
        group.start_soon(server.run, received, outgoing, server.create_initialization_options())
        async for each in incoming:
            asked = (mode, each.message.method)
            if asked == ("old", "server/discover"):
                os._exit(1)
            elif asked == ("new", "initialize"):
                error = ErrorData(code=UNSUPPORTED_PROTOCOL_VERSION, message="No handshake")
                await outgoing.send(SessionMessage(JSONRPCError(jsonrpc="2.0", id=each.message.id, error=error)))
            else:
                await passed.send(each)


if __name__ == "__main__":
    anyio.run(main, sys.argv[1])
