"""Reading a PDDL domain and problem: STRIPS with types. Anything more is refused by name."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from apizoo.io.files import read_text
from bench.planning.model import Action, Problem, SignedAtom
from bench.planning.sexpr import Form, parse_definition

_REQUIREMENTS = (":strips", ":typing", ":negative-preconditions", ":equality")
_OPERATORS = frozenset(
    "or imply exists forall when oneof probabilistic preference increase decrease assign scale-up scale-down "
    "< > <= >=".split()
)
_INFERS_PARAMETERS = re.compile(r"^\s*;+\s*bench:\s*infer-parameters\s*$", re.MULTILINE)
_DESCRIPTION = re.compile(r"^\s*;+\s*bench: say (.*)$", re.MULTILINE)


def read_problem(domain_file: str | Path, problem_file: str | Path) -> Problem:
    domain_text, problem_text = read_text(Path(domain_file)), read_text(Path(problem_file))
    domain = _sections(domain_text, Path(domain_file), "domain", (":types", ":constants", ":predicates", ":action"))
    problem = _sections(problem_text, Path(problem_file), "problem", (":domain", ":objects", ":init", ":goal"))
    parents: dict[str, set[str]] = defaultdict(set)
    for name, types in (pair for form in domain[":types"] for pair in _typed(form, 1)):
        parents[name].update(types)
    declared = {"object", *parents, *(name for types in parents.values() for name in types)}
    objects: dict[str, frozenset[str]] = {}
    for form in [*domain[":constants"], *problem[":objects"]]:
        for name, types in _typed(form, 1, declared):
            objects[name] = objects.get(name, frozenset()) | _with_ancestors(types, parents)
    predicates = {each.head: len(_typed(each, 1)) for form in domain[":predicates"] for each in form.forms()}
    reader = _ConditionReader(predicates, objects)
    actions = [_action(form, reader, declared) for form in domain[":action"]]
    if not problem[":goal"]:
        raise Form(Path(problem_file), 1).error("the problem has no :goal")
    facts = [fact for form in problem[":init"] for each in form.forms() for fact in reader.read(each, is_fact=True)]
    said = "\n".join(_DESCRIPTION.findall(f"{domain_text}\n{problem_text}"))
    return Problem(
        {action.name: action for action in actions},
        predicates,
        objects,
        frozenset(fact.atom for fact in facts if fact.holds),
        tuple(goal for form in problem[":goal"] for each in form.forms() for goal in reader.read(each)),
        bool(_INFERS_PARAMETERS.search(problem_text)),
        said or f"{domain_text.strip()}\n\n{problem_text.strip()}",
    )


def _sections(text: str, path: Path, kind: str, supported: Collection[str]) -> dict[str, list[Form]]:
    sections = defaultdict(list)
    for form in parse_definition(text, path, kind):
        if form.head == ":requirements":
            if others := [name for name in form.words(1) if name not in _REQUIREMENTS]:
                raise _unsupported(form, ", ".join(others))
        elif form.head not in supported:
            raise _unsupported(form, form.head)
        sections[form.head].append(form)
    return sections


def _unsupported(form: Form, name: str) -> Exception:
    return form.error(f"unsupported PDDL: {name}. Only STRIPS with types, negation and equality is read")


def _typed(form: Form, start: int, declared: Collection[str] | None = None) -> list[tuple[str, tuple[str, ...]]]:
    """`a b - block c` gives each name with its types."""
    typed: list[tuple[str, tuple[str, ...]]] = []
    names: list[str] = []
    items = iter(form[start:])
    for item in items:
        if isinstance(item, Form):
            raise form.error("expected a name, found a list")
        if item != "-":
            names.append(item)
            continue
        written = next(items, "")
        types = tuple(written.words(1)) if isinstance(written, Form) and written.head == "either" else (str(written),)
        if unknown := [name for name in types if not name or (declared is not None and name not in declared)]:
            raise form.error(f"the type '{unknown[0]}' is not declared")
        typed, names = typed + [(name, types) for name in names], []
    return typed + [(name, ("object",)) for name in names]


def _with_ancestors(types: tuple[str, ...], parents: dict[str, set[str]]) -> frozenset[str]:
    found, pending = {"object"}, list(types)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += parents.get(name, ())
    return frozenset(found)


class _ConditionReader:
    def __init__(self, predicates: dict[str, int], objects: Collection[str]) -> None:
        self._predicates = predicates
        self._objects = objects

    def read(self, form: Form, variables: Collection[str] = (), *, is_fact: bool = False) -> list[SignedAtom]:
        """A conjunction of literals. Equality can be asked about, but is no fact to be set."""
        if not form or form.head == "and":
            return [each for part in form.forms() for each in self.read(part, variables, is_fact=is_fact)]
        if form.head == "not":
            inner = form.forms()
            if len(inner) != 1 or inner[0].head in ("and", "not", ""):
                raise _unsupported(form, "not, around anything but one atom")
            return [SignedAtom(self.read(inner[0], variables, is_fact=is_fact)[0].atom, holds=False)]
        is_numeric = form.head == "=" and (is_fact or any(isinstance(item, Form) for item in form))
        if is_numeric or (form.head in _OPERATORS and form.head not in self._predicates):
            raise _unsupported(form, "numeric fluents" if is_numeric else form.head)
        arity = 2 if form.head == "=" else self._predicates.get(form.head)
        if arity is None:
            raise form.error(f"the predicate '{form.head}' is not declared")
        terms = form.words(1)
        if len(terms) != arity:
            raise form.error(f"'{form.head}' takes {arity} arguments, not {len(terms)}")
        if unknown := [term for term in terms if term not in variables and term not in self._objects]:
            raise form.error(f"'{unknown[0]}' is neither an object nor a parameter")
        return [SignedAtom((form.head, *terms))]


def _action(form: Form, reader: _ConditionReader, types: Collection[str]) -> Action:
    if len(form) % 2 or not isinstance(form[1], str):
        raise form.error("an action needs a name, then pairs such as :effect (...)")
    parts = {name: Form(form.path, form.line) for name in (":parameters", ":precondition", ":effect")}
    for name, value in zip(form[2::2], form[3::2], strict=True):
        if str(name) not in parts or not isinstance(value, Form):
            raise _unsupported(form, str(name))
        parts[str(name)] = value
    parameters = dict(_typed(parts[":parameters"], 0, types))
    preconditions = reader.read(parts[":precondition"], parameters)
    effects = reader.read(parts[":effect"], parameters, is_fact=True)
    return Action(form[1], parameters, tuple(preconditions), tuple(effects))
