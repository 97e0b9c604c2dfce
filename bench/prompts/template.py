"""Prompt templates: Jinja, with a line such as `[user]` before each message."""

import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from apizoo.errors import InputError
from apizoo.io.files import read_text
from bench.models.messages import Message, text_message

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.jinja"))}

_ROLE = re.compile(r"^\[(system|user|assistant)\][ \t]*\n?", re.MULTILINE)
_VARIABLES = ("question", "library", "documents", "language")
_ENVIRONMENT = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def load_template(source: str) -> "PromptTemplate":
    """A shipped template's name, a file, or the template itself."""
    if "{" in source:
        return PromptTemplate("inline", source)
    if source in SHIPPED:
        return PromptTemplate(source, read_text(SHIPPED[source]))
    return PromptTemplate(Path(source).name, read_text(Path(source)))


class PromptTemplate:
    """Split into messages before it is filled in, so that a question cannot start a message of its own."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self.variables: set[str] = set()
        self._messages = []
        head, *marked = _ROLE.split(text)
        sections = [("user", head), *zip(marked[::2], marked[1::2], strict=True)]
        line = 0
        for role, body in sections:
            try:
                self.variables |= meta.find_undeclared_variables(_ENVIRONMENT.parse(body))
                self._messages.append((role, _ENVIRONMENT.from_string(body)))
            except TemplateSyntaxError as error:
                raise InputError(
                    f"the template is not valid Jinja: {error.message}", name, line + error.lineno
                ) from None
            line += body.count("\n") + 1
        if unknown := sorted(self.variables - {*_VARIABLES}):
            raise InputError(f"the template uses '{unknown[0]}'; it may use {', '.join(_VARIABLES)}", name)
        if "question" not in self.variables:
            raise InputError("the template must show the task, as {{ question }}", name)

    def render(
        self, question: str, library: str, documents: Sequence[str], language: str = "Python"
    ) -> tuple[tuple[Message, ...], str]:
        """The messages, and the start of the reply if the template ends with an `[assistant]` section."""
        try:
            texts = [
                (role, body.render(question=question, library=library, documents=documents, language=language))
                for role, body in self._messages
            ]
        except (TemplateError, TypeError, ValueError) as error:
            raise InputError(f"the template cannot be filled in: {error}", self.name) from None
        started = texts.pop()[1] if texts[-1][0] == "assistant" else ""
        return tuple(text_message(role, text.strip()) for role, text in texts if text.strip()), started
