"""Engine options: those that we act on ourselves, and those that a backend would ignore."""

from pathlib import Path
from typing import Any

from apizoo.errors import InputError
from apizoo.io.files import read_text
from bench.errors import ModelError
from bench.models.sampling import FILTERS, NEUTRAL, PENALTIES
from bench.models.spec import CAPACITY_OPTIONS, ModelSpec

_TEMPLATE = ("chat_template", "chat_template_kwargs")
_PARSERS = ("tool_call_parser", "reasoning_parser")
_OURS = frozenset(("adapter", "tool_call_parser", *_TEMPLATE, *NEUTRAL))

_HAVE_FLAGS = {
    "temperature": "give --temperature",
    "do_sample": "give --temperature",
    "seed": "give --seed",
    **dict.fromkeys(("max_tokens", "max_new_tokens", "max_length"), "give --max-tokens"),
    **dict.fromkeys(("enable_thinking", "reasoning_effort"), "put it in chat_template_kwargs"),
}
_IGNORED = {
    "transformers": {
        **_HAVE_FLAGS,
        **dict.fromkeys(
            (*PENALTIES, *_PARSERS, *CAPACITY_OPTIONS - {"device_map"}), "it is an option of the vllm backend"
        ),
        "generation_config": f"give {', '.join(FILTERS)} by name",
    },
    "vllm": {**_HAVE_FLAGS, "override_generation_config": f"give {', '.join(NEUTRAL)} by name"},
    "openai": {
        **dict.fromkeys((*_PARSERS, *CAPACITY_OPTIONS, "dtype", "quantization"), "give it to the server as it starts"),
        **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "give --max-tokens"),
        "adapter": "have the server load it, and give its name as --model",
    },
}


def check_options(spec: ModelSpec, backend: str) -> None:
    """A row records its options, so each must have had its effect."""
    for name, value in spec.options.items():
        if advice := _IGNORED[backend].get(name):
            raise ModelError(f"the {backend} backend would ignore the engine option '{name}': {advice}")
        if name == "chat_template_kwargs" and not isinstance(value, dict):
            raise ModelError('chat_template_kwargs takes a JSON object, as in {"enable_thinking": false}')
        if name in NEUTRAL and backend != "openai" and type(value) not in (int, float):
            raise ModelError(f"the engine option '{name}' takes a number, not {value!r}")


def for_the_library(options: dict[str, Any]) -> dict[str, Any]:
    """What goes to vLLM's `LLM` or to transformers' `from_pretrained`."""
    return {name: value for name, value in options.items() if name not in _OURS}


def template_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """`chat_template_kwargs`, and under `chat_template` the text of the template that was given, if one was."""
    arguments = dict(options.get("chat_template_kwargs", {}))
    if template := str(options.get("chat_template") or ""):
        try:
            is_text = "{{" in template or "{%" in template
            arguments["chat_template"] = template if is_text else read_text(Path(template).expanduser())
        except (InputError, OSError, ValueError) as error:
            raise ModelError(f"chat_template is neither Jinja text nor a file that can be read: {error}") from None
    return arguments
