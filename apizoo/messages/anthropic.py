"""Anthropic's content blocks by their `type`."""

from apizoo.messages.parts import PartReader, add_built_in_call, add_call, add_text, note_other_content, pass_over

PARTS: dict[str, PartReader] = {
    "text": add_text,
    "tool_use": add_call,
    **dict.fromkeys(("server_tool_use", "mcp_tool_use"), add_built_in_call),
    **dict.fromkeys(("image", "container_upload"), note_other_content),
    **dict.fromkeys(("thinking", "redacted_thinking", "fallback", "mcp_tool_listing"), pass_over),
}
