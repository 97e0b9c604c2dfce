"""The content blocks of Bedrock's Converse API, which have no `type`, by the field that is set."""

from apizoo.messages.parts import PartReader, add_call, add_result, for_each, pass_over

FIELDS: dict[str, PartReader] = {
    "tooluse": for_each("toolUse", add_call),
    "toolresult": for_each("toolResult", add_result),
    "reasoningcontent": pass_over,
}
