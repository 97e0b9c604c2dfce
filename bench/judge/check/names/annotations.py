"""The types that a program's own annotations declare."""

from collections.abc import Callable, Sequence

from apizoo.environment.worker.questions import Questions
from apizoo.environment.worker.types import ANYTHING, NONE, UNKNOWN, Types, shallow, union
from apizoo.reading.expressions import Derived, Tuple, Value
from apizoo.reading.flow import held
from bench.judge.check.names.namespace import Namespace
from bench.judge.check.names.own import OwnTypes


class Annotations:
    def __init__(self, namespace: Namespace, own: OwnTypes, type_of: Callable[[Value], Types]) -> None:
        self._namespace, self._own, self._type_of = namespace, own, type_of

    def annotated(self, annotation: Value, types: Types) -> Types:
        """An annotation stands in for what is unknown. It does not overrule what is known."""
        declared = ANYTHING if annotation is None else self.instance(annotation)
        if UNKNOWN in declared:
            return types or ANYTHING
        return union([declared, tuple(each for each in types if each != UNKNOWN)])

    def instance(self, annotation: Value, depth: int = 0) -> Types:
        source = held(annotation)
        if annotation is None or depth > 8:
            return (NONE,) if annotation is None else ANYTHING
        if isinstance(annotation, Tuple) or (isinstance(source, Derived) and source.detail == "or"):
            options = annotation if isinstance(annotation, Tuple) else getattr(source, "operands", ())
            return union(self.instance(each, depth + 1) for each in options)
        if isinstance(source, Derived) and source.step == "item":
            generic, key = source.operands
            return self._generic(
                generic, [self.instance(each, depth + 1) for each in (key if isinstance(key, Tuple) else [key])]
            )
        return self._generic(annotation, [])

    def _generic(self, generic: Value, args: Sequence[Types]) -> Types:
        options = []
        for each in self._type_of(generic):
            form = each.name.removeprefix("typing_extensions.").removeprefix("typing.")
            if form in ("Optional", "Union", "Annotated", "Final", "ClassVar"):
                options.append(union(args if form in ("Optional", "Union") else args[:1]) or ANYTHING)
            elif self._own.class_of(each):
                options.append((each._replace(kind="exact"),))
            elif each.kind == "object":
                options.append(self._namespace.derive(Questions.instance, each, tuple(args)))
            else:
                options.append(ANYTHING)
        return shallow(union(options))
