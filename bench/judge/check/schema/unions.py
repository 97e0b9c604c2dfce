"""What to say of a value that fits none of a union's alternatives."""

from typing import Any

from jsonschema import ValidationError

from bench.judge.check.arguments import has_type_of_any

Failure = list[ValidationError]  # of one alternative


def closest(failures: list[Failure]) -> Failure:
    """The errors of the alternative that was meant. A value is outside an enum only if no likely one takes it."""
    typed = [errors for errors in failures if not any(map(_is_other_type, errors))]
    if not typed:
        first = [next(filter(_is_other_type, errors)) for errors in failures]
        alike = [error for error in first if error.validator == first[0].validator]
        return [_merged(alike)] if len(alike) == len(first) else [ValidationError("it fits no alternative's type")]
    # A field with one allowed value tells the alternatives apart.
    meant = [errors for errors in typed if not any(map(_is_other_tag, errors))] or typed
    choices = [{(*error.path,): error for error in errors if error.validator == "enum"} for errors in meant]
    return [_among(error, choices) if error.validator == "enum" else error for error in min(meant, key=len)]


def _among(error: ValidationError, choices: list[dict[tuple[str | int, ...], ValidationError]]) -> ValidationError:
    path = (*error.path,)
    if all(path in each for each in choices):
        return _merged([each[path] for each in choices])
    return ValidationError(f"{error.instance!r} fits no alternative", path=path)


def _merged(errors: list[ValidationError]) -> ValidationError:
    """One error of `type` or `enum`, which allows all that these do."""
    errors[0].validator_value = [*{repr(each): each for error in errors for each in _allowed(error)}.values()]
    return errors[0]


def _allowed(error: ValidationError) -> list[Any]:
    return error.validator_value if isinstance(error.validator_value, list) else []


def _is_other_type(error: ValidationError) -> bool:
    is_other_choice = error.validator == "enum" and not has_type_of_any(error.instance, _allowed(error))
    return not error.path and (error.validator == "type" or is_other_choice)


def _is_other_tag(error: ValidationError) -> bool:
    return error.validator == "enum" and len(error.path) == 1 and len(_allowed(error)) == 1
