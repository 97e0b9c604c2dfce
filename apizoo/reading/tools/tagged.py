"""Arguments written as one XML-like element each."""

from typing import NamedTuple

from apizoo.reading.text.markers import PREFIX, regex
from apizoo.reading.tools.call import Untyped
from apizoo.reading.tools.values import check_nesting, strict_json

SUFFIX = r"(?::\w{1,30}+)?"  # Hunyuan's tags may carry one
NAME_IS = r"\s{0,9}+name ?= ?"
_REST = r"(?P<attributes>[^<>\n]{0,200}+)"


class Tags(NamedTuple):
    """Patterns. `argument` has the groups `key` and `attributes`."""

    call: str
    call_end: str
    argument: str
    argument_end: str
    padded: bool = False  # the template puts each value on lines of its own


QWEN = Tags(
    r"<function=[^<>\n]{1,200}+>",
    rf"</function>|</{PREFIX}tool_call>",
    r"<parameter ?= ?(?P<key>[^<>\n]{1,200}+)(?P<attributes>)>",
    r"</parameter>",
    padded=True,
)
INVOKE = Tags(
    rf"<{PREFIX}(?:invoke|function){NAME_IS}[^<>\n]{{1,200}}+>",
    rf"</{PREFIX}(?:invoke|function|function_calls|tool_calls?)>",
    rf"""<{PREFIX}param(?:eter)?{NAME_IS}["']?(?P<key>[^"'<>\n]{{1,200}}+){_REST}>""",
    rf"</{PREFIX}param(?:eter)?>",
)
GLM = Tags(
    rf"<{PREFIX}tool_call{SUFFIX}>[\w.-]{{1,200}}+",
    rf"</{PREFIX}tool_call{SUFFIX}>",
    rf"<{PREFIX}arg_key{SUFFIX}>(?P<key>[^<>]{{1,200}}+)</{PREFIX}arg_key{SUFFIX}>\s*+"
    rf"(?P<attributes>)(?:<{PREFIX}arg_type>[^<>]*+</{PREFIX}arg_type>\s*+)?<{PREFIX}arg_value{SUFFIX}>",
    rf"</{PREFIX}arg_value{SUFFIX}>",
)
KIMI = Tags(
    r"<\|open\|>call [^<>\n]{1,200}+<\|sep\|>",
    r"<\|close\|>call<\|sep\|>",
    rf'<\|open\|>argument key="(?P<key>[^"\n]{{1,200}}+){_REST}<\|sep\|>',
    r"<\|close\|>argument<\|sep\|>",
)


def read_arguments(tags: Tags, text: str, position: int) -> tuple[dict[str, object] | None, int]:
    """The arguments from `position` on, or None if they are broken, and where the call ends."""
    arguments: dict[str, object] = {}
    while argument := regex(rf"\s*+{tags.argument}").match(text, position):
        end, position = _value_end(tags, text, argument.end())
        if end is None:
            return None, position
        value = text[argument.end() : end]
        if tags.padded:
            value = value.removeprefix("\n").removesuffix("\n")
        arguments[argument["key"].strip()] = _typed(value, argument["attributes"])
    if closing := regex(rf"\s*+(?:{tags.call_end})").match(text, position):
        return arguments, closing.end()
    # What is left may be the start of the closing marker, but not of another argument.
    is_whole = arguments and regex(rf"\s*+(?:(?:</[^<>]*+)?\Z|{tags.call}|<tool_call>)").match(text, position)
    return (arguments if is_whole else None), position


def _value_end(tags: Tags, text: str, position: int) -> tuple[int | None, int]:
    """Where a value ends, if it does, and where to read on. A tag ends it only if the call goes on from there."""
    goes_on = rf"\s*+(?:{tags.call_end}|{tags.call}|<[^<>]{{0,20}}?(?:param|arg|open|tool_call>)|(?:<[^<>]*+)?\Z)"
    tag = (
        rf"(?P<end>{tags.argument_end})|(?P<call_end>{tags.call_end})|(?P<call>{tags.call})"
        rf"|(?<=\n)(?P<next>{tags.argument})"
    )
    quoted_calls = 0
    for match in regex(tag).finditer(text, position):
        if match["call"]:
            quoted_calls += bool(regex(rf"\s*+{tags.argument}").match(text, match.end()))
        elif quoted_calls:
            quoted_calls -= bool(match["call_end"])
        elif match["end"]:
            if regex(goes_on).match(text, match.end()):
                return match.start(), match.end()
        elif match["next"] or regex(rf"\s*+(?:</tool_call>\s*+)?(?:{tags.call}|<tool_call>)").match(text, match.end()):
            return None, match.start()
    return None, len(text)


def _typed(value: str, attributes: str) -> object:
    if 'string="true"' in attributes or 'type="string"' in attributes:
        return value
    if 'string="false"' in attributes or 'type="' in attributes:
        try:
            decoded = strict_json(value)
        except ValueError:
            return Untyped(value)
        check_nesting(decoded, 1)
        return decoded
    return Untyped(value[9:-3] if value.startswith("<![CDATA[") and value.endswith("]]>") else value)
