"""OpenAI's parts by their `type`: those of Chat Completions, and the items of the Responses API."""

from apizoo.messages.parts import PartReader, add_built_in_call, add_call, add_text, note_other_content, pass_over

PARTS: dict[str, PartReader] = {
    **dict.fromkeys(("text", "output_text", "input_text", "refusal"), add_text),
    **dict.fromkeys(("function", "custom", "function_call", "custom_tool_call"), add_call),
    **dict.fromkeys(("mcp_approval_request", "program"), add_built_in_call),
    **dict.fromkeys(("image_url", "audio", "output_audio", "file", "compaction", "item_reference"), note_other_content),
    **dict.fromkeys(("reasoning", "reasoning_deadline", "current_time_reminder", "configuration_update"), pass_over),
    **dict.fromkeys(("mcp_list_tools", "additional_tools", "compaction_trigger"), pass_over),
}

# Items have no role. These are the assistant's, as is any `*_call`.
ASSISTANT_ITEMS = ("reasoning", "program", "mcp_approval_request")
INPUT_ITEMS = (
    *("item_reference", "additional_tools", "compaction", "compaction_trigger", "mcp_list_tools"),
    *("reasoning_deadline", "current_time_reminder", "configuration_update"),
)
