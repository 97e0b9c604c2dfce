"""The parts of OpenTelemetry's GenAI messages by their `type`."""

from apizoo.messages.parts import PartReader, add_call, add_text, note_other_content, pass_over

PARTS: dict[str, PartReader] = {
    "text": add_text,
    "tool_call": add_call,
    "reasoning": pass_over,
    **dict.fromkeys(("blob", "file", "uri"), note_other_content),
}
