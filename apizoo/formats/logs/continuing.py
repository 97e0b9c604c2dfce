"""Which rows of a log are parts of one conversation, as where it is logged again each time it grows."""

from collections.abc import Iterator
from typing import NamedTuple

from apizoo.conversation import Message
from apizoo.formats.logs.turn import Turn

_SHORTEST_ISSUED_ID = 10  # `call_1` only counts the calls


class _Start(NamedTuple):
    """A conversation up to one of the assistant's turns."""

    hash: int
    is_unique: bool  # it holds a call's id that a provider issued, so no other conversation starts like this


class Conversations:
    """It keeps only hashes. A row that equals an earlier one continues nothing: it may be another sample."""

    def __init__(self) -> None:
        self._count = 0
        self._numbers: dict[int, int] = {}  # by a row's id, by its turns, and by both

    def place(self, last: Turn, row_id: str | None, *, is_pair: bool) -> tuple[int, int]:
        """The number of the conversation that ends in this turn, and how many of its turns earlier rows held.

        Whole conversations with different ids may just start alike. The id of a pair may be that of its request.
        """
        *starts, whole = [*_starts(last.conversation.messages[: last.place + 1])] or [_Start(0, False)]
        number, repeated = self._numbers.get(hash(row_id)) if row_id else None, 0
        for count, start in enumerate(starts, 1):
            is_any_id = not row_id or is_pair or start.is_unique
            if earlier := self._numbers.get(start.hash if is_any_id else hash((start.hash, row_id))):
                number, repeated = earlier, count
        if number is None:
            number = self._count = self._count + 1
        self._numbers[whole.hash] = number
        if row_id:
            self._numbers[hash(row_id)] = number
        if row_id and not whole.is_unique:
            self._numbers[hash((whole.hash, row_id))] = number
        return number, repeated


def _starts(messages: list[Message]) -> Iterator[_Start]:
    running, is_unique = 0, False
    for message in messages:
        if message.role in ("assistant", "unknown"):
            issued = [call.id for call in message.calls if len(call.id or "") >= _SHORTEST_ISSUED_ID]
            calls = [(call.name, call.arguments) for call in message.calls]
            running, is_unique = hash((running, repr((message.texts, calls, issued)))), is_unique or bool(issued)
            yield _Start(running, is_unique)
        elif message.role == "user" and message.text:
            running = hash((running, message.text))
