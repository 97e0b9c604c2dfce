"""jsonschema's validator, given a third answer beside valid and invalid: an `UncheckedError`."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import isfinite
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.validators import create

from bench.judge.check.arguments import has_type
from bench.judge.check.schema.dialects import NOTHING, Schema
from bench.judge.check.schema.instances import Unfinished, UnknownInstance, is_whole
from bench.judge.check.schema.limits import matches, spend
from bench.judge.check.schema.outline import Outline, chosen
from bench.judge.check.schema.unions import closest
from bench.judge.check.spellings import alike

Errors = Iterable[ValidationError]
Keyword = Callable[[Any, Any, Any, Schema], Errors]  # of the validator, the keyword's value, the instance, the schema

_LIBRARY = Draft202012Validator.VALIDATORS
_UNTRIED = "its pattern is not understood, or takes too long"
_MOST_COMPARED = 500  # jsonschema compares each pair of items that it cannot sort


class UncheckedError(ValidationError):
    """Something could not be checked. It has no message where that is only a variable's value."""


def _holds(errors: list[ValidationError]) -> bool | None:
    return not errors or (None if all(isinstance(error, UncheckedError) for error in errors) else False)


def _type(validator: Any, types: list[str], instance: Any, schema: Schema) -> Errors:
    return () if has_type(instance, types) else [ValidationError("")]


def _enum(validator: Any, choices: list[Any], instance: Any, schema: Schema) -> Errors:
    if (isinstance(instance, str) and instance in choices) or any(alike(instance, each) for each in choices):
        return ()
    could_be = not is_whole(instance) and any(isinstance(choice, list | dict) for choice in choices)
    return [UncheckedError("") if could_be else ValidationError("")]


def _pattern(validator: Any, pattern: str, instance: Any, schema: Schema) -> Errors:
    if not isinstance(instance, str) or (found := matches(pattern, instance)):
        return ()
    return [UncheckedError(_UNTRIED) if found is None else ValidationError(f"{instance!r} does not match {pattern}")]


def _multiple_of(validator: Any, step: float, instance: Any, schema: Schema) -> Errors:
    # As decimals: in binary, 19.99 is no multiple of 0.01.
    is_number = type(instance) is int or (type(instance) is float and isfinite(instance))
    if is_number and Fraction(str(instance)) % Fraction(str(step)):
        yield ValidationError(f"{instance} is not a multiple of {step}")


def _required(validator: Any, names: list[str], instance: Any, schema: Schema) -> Errors:
    if not isinstance(instance, dict):
        return ()
    error = UncheckedError if isinstance(instance, Unfinished) else ValidationError
    return [error("", validator="required", validator_value=name) for name in names if name not in instance]


def _dependent_required(validator: Any, needs: dict[str, list[str]], instance: Any, schema: Schema) -> Errors:
    for name in [name for name in needs if name in instance] if isinstance(instance, dict) else ():
        yield from _required(validator, needs[name], instance, schema)


def _min_properties(validator: Any, count: int, instance: Any, schema: Schema) -> Errors:
    is_unfinished = isinstance(instance, Unfinished)
    return [UncheckedError("")] if is_unfinished else _LIBRARY["minProperties"](validator, count, instance, schema)


def _properties(validator: Any, properties: dict[str, Schema], instance: Any, schema: Schema) -> Errors:
    if isinstance(instance, Unfinished):
        yield UncheckedError("")
    for name, each in properties.items() if isinstance(instance, dict) else ():
        # Most fields have only a type, and descending costs many times what testing it does.
        if name in instance and not (len(each) == 1 and has_type(instance[name], each.get("type", ()))):
            yield from validator.descend(instance[name], each, path=name)


def _pattern_properties(validator: Any, patterns: dict[str, Schema], instance: Any, schema: Schema) -> Errors:
    for name in instance if isinstance(instance, dict) else ():
        for pattern, each in patterns.items():
            if found := matches(pattern, name):
                yield from validator.descend(instance[name], each, path=name)
            elif found is None:
                yield UncheckedError(_UNTRIED, path=[name])


def _additional_properties(validator: Any, other: Schema, instance: Any, schema: Schema) -> Errors:
    listed, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    for name in instance if isinstance(instance, dict) else ():
        if name not in listed and all(matches(pattern, name) is False for pattern in patterns):
            yield from _descend(validator, instance, other, name)


def _unevaluated_properties(validator: Any, other: Schema, instance: Any, schema: Schema) -> Errors:
    if isinstance(instance, dict):
        outline = Outline({key: each for key, each in schema.items() if key != "unevaluatedProperties"}, "object")
        for name in instance:
            if not (outline.allows_more or outline.declares(name)):
                yield from _descend(validator, instance, other, name)


def _unevaluated_items(validator: Any, other: Schema, instance: Any, schema: Schema) -> Errors:
    if isinstance(instance, list):
        outline = Outline({key: each for key, each in schema.items() if key != "unevaluatedItems"}, "array")
        if not any(part.keys() & {"items", "contains", "unevaluatedItems", "unchecked"} for part in outline.parts):
            for index in range(outline.prefix, len(instance)):
                yield from _descend(validator, instance, other, index)


def _descend(validator: Any, instance: Any, schema: Schema, key: str | int) -> Errors:
    if schema is NOTHING:  # whatever a variable holds
        return [ValidationError("it is not allowed here", path=[key])]
    errors: Errors = validator.descend(instance[key], schema, path=key)
    return errors


def _property_names(validator: Any, names: Schema, instance: Any, schema: Schema) -> Errors:
    for name in instance if isinstance(instance, dict) else ():
        for error in validator.descend(name, names, path=name):
            if error.validator == "enum":
                error.validator = "propertyNames"
            yield error


def _unique_items(validator: Any, wanted: bool, instance: Any, schema: Schema) -> Errors:
    if wanted and isinstance(instance, list):
        if len(instance) > _MOST_COMPARED and {*map(type, instance)} not in ({str}, {int}):
            yield UncheckedError("it has too many items to compare")
        elif is_whole(instance):
            yield from _LIBRARY["uniqueItems"](validator, wanted, instance, schema)
        else:
            yield UncheckedError("")
            yield from _LIBRARY["uniqueItems"](validator, wanted, [*filter(is_whole, instance)], schema)


def _contains(validator: Any, wanted: Schema, instance: Any, schema: Schema) -> Errors:
    if isinstance(instance, list):
        results = [[*validator.descend(item, wanted)] for item in instance]
        doubts = [errors[0] for errors in results if _holds(errors) is None]
        least, most, found = schema.get("minContains", 1), schema.get("maxContains", len(instance)), results.count([])
        if found > most or found + len(doubts) < least:
            yield ValidationError(f"it has too {'many' if found > most else 'few'} items of the wanted kind")
        elif found < least or found + len(doubts) > most:
            yield from doubts


def _any_of(validator: Any, alternatives: list[Schema], instance: Any, schema: Schema) -> Errors:
    results = []
    for each in chosen(schema, alternatives, instance) or alternatives:
        if not (errors := [*validator.descend(instance, each)]):
            return ()
        results.append(errors)
    return next((errors for errors in results if _holds(errors) is None), None) or _closest(results)


def _one_of(validator: Any, alternatives: list[Schema], instance: Any, schema: Schema) -> Errors:
    results = [[*validator.descend(instance, each)] for each in alternatives]
    if results.count([]) > 1:
        return [ValidationError("it fits several alternatives, and must fit only one")]
    doubts = next((errors for errors in results if _holds(errors) is None), None)
    return doubts or (() if [] in results else _closest(results))


def _closest(results: list[list[ValidationError]]) -> Errors:
    return closest([[error for error in errors if not isinstance(error, UncheckedError)] for errors in results])


def _not(validator: Any, refused: Schema, instance: Any, schema: Schema) -> Errors:
    errors = [*validator.descend(instance, refused)]
    holds = _holds(errors)
    return errors if holds is None else [ValidationError(f"{instance!r} is not allowed here")] if holds else ()


def _if(validator: Any, condition: Schema, instance: Any, schema: Schema) -> Errors:
    errors = [*validator.descend(instance, condition)]
    holds = _holds(errors)
    return errors if holds is None else validator.descend(instance, schema.get("then" if holds else "else", {}))


def _unchecked(validator: Any, cause: str, instance: Any, schema: Schema) -> Errors:
    return [UncheckedError(cause)]


def _guarded(keyword: Keyword) -> Keyword:
    def apply(validator: Any, value: Any, instance: Any, schema: Schema) -> Errors:
        spend()
        return (
            [UncheckedError("")]
            if isinstance(instance, UnknownInstance)
            else keyword(validator, value, instance, schema)
        )

    return apply


_KEYWORDS: dict[str, Any] = {
    **_LIBRARY,
    "type": _type,
    "enum": _enum,
    "pattern": _pattern,
    "multipleOf": _multiple_of,
    "required": _required,
    "dependentRequired": _dependent_required,
    "minProperties": _min_properties,
    "properties": _properties,
    "patternProperties": _pattern_properties,
    "additionalProperties": _additional_properties,
    "unevaluatedProperties": _unevaluated_properties,
    "unevaluatedItems": _unevaluated_items,
    "propertyNames": _property_names,
    "uniqueItems": _unique_items,
    "contains": _contains,
    "anyOf": _any_of,
    "oneOf": _one_of,
    "not": _not,
    "if": _if,
    "unchecked": _unchecked,
}
_VALIDATOR: Any = create({}, {name: _guarded(keyword) for name, keyword in _KEYWORDS.items()})({})  # type: ignore[misc]


def validate(instance: Any, schema: Schema) -> Iterator[ValidationError]:
    """The errors and doubts of `instance` under a normalised schema."""
    errors: Iterator[ValidationError] = _VALIDATOR.descend(instance, schema)
    return errors
