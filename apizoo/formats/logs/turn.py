"""The assistant's turns in a logged conversation, each with what is needed to judge it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from apizoo.conversation import Conversation, Message


@dataclass(slots=True)
class Turn(Message):
    """An assistant's message, or what stands where one cannot be read."""

    conversation: Conversation = field(default_factory=Conversation)
    place: int = 0  # among the conversation's messages
    question: str = ""  # the user's last words before it
    tools: Any = None  # as logged; None where the row has no list
    id: str = ""
    line: int = 0
    conversation_number: int = 0  # from 1 in its log, and the same in every row that holds a part of it


class Turns(NamedTuple):
    """Those of one conversation."""

    logged: list[Turn]
    history: int = 0  # how many a request carried before them


def unreadable(cause: str) -> Turns:
    return Turns([Turn(error=cause)])


def all_turns(conversation: Conversation, model: str | None, tools: Any) -> Turns:
    return Turns([*_turns(conversation, model, tools)])


def replies_to(request: Conversation, replies: list[Message], model: str | None, tools: Any) -> Turns:
    """Only a reply is the model's for certain: what the request holds is history."""
    history = sum(map(_is_turn, request.messages))
    conversations = (Conversation([*request.messages, reply]) for reply in replies)
    return Turns(
        [turn for each in conversations for turn in _turns(each, model, tools, len(request.messages))], history
    )


def _turns(conversation: Conversation, model: str | None, tools: Any, start: int = 0) -> Iterator[Turn]:
    question = ""
    for place, message in enumerate(conversation.messages):
        if message.role == "user":
            question = message.text or question
        elif place >= start and _is_turn(message):
            yield Turn(
                texts=message.texts,
                calls=message.calls,
                results=message.results,
                has_other_content=message.has_other_content,
                model=message.model or model,
                finish_reason=message.finish_reason,
                error=message.error,
                conversation=conversation,
                place=place,
                question=question,
                tools=tools,
            )


def _is_turn(message: Message) -> bool:
    return message.role in ("assistant", "unknown")
