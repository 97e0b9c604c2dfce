"""How large and how deeply nested an answer may be."""

MAX_ANSWER_CHARACTERS = 200_000
MAX_NESTING = 100


class TooComplexError(Exception):
    """The text is past a stated limit of size or nesting."""


def too_deep() -> TooComplexError:
    return TooComplexError(f"it nests deeper than {MAX_NESTING} levels")
