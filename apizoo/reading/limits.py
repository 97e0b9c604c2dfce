"""How large and how deeply nested an answer may be."""

MAX_ANSWER_CHARACTERS = 200_000
MAX_NESTING = 100
MAX_COMMAND = 20_000  # characters
MAX_BROKEN_LINES = 2000


class TooComplexError(Exception):
    """The text is past a stated limit of size or nesting."""


def too_broken() -> TooComplexError:
    return TooComplexError(f"more than {MAX_BROKEN_LINES:,} of its lines hold code that does not parse")


def too_deep() -> TooComplexError:
    return TooComplexError(f"it nests deeper than {MAX_NESTING} levels")
