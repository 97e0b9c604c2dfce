"""Reading an answer in the light of the tools that its task offered."""

from dataclasses import replace

from apizoo.model import Task
from apizoo.reading.answer import Answer
from apizoo.reading.limits import MAX_ANSWER_CHARACTERS


def undotted_names(task: Task) -> dict[str, str]:
    """Providers allow no dot in a tool's name, so a native call has `_` in its place."""
    names = [tool["name"] for tool in task.tools or ()]
    return {name.replace(".", "_"): name for name in names} | {name: name for name in names}


def for_tools(answer: Answer, task: Task) -> Answer:
    if answer.tool_calls:
        names = undotted_names(task)
        calls = (replace(call, name=names.get(call.name or "", call.name)) for call in answer.tool_calls)
        answer = answer._replace(tool_calls=tuple(calls))
    if task.language and len(answer.text) <= MAX_ANSWER_CHARACTERS:
        from bench.judge.source_text.reading import with_source_values

        properties = {tool["name"]: tool["parameters"].get("properties") or {} for tool in task.tools or ()}
        answer = with_source_values(answer, properties, task.language)
    return answer
