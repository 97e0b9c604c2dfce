"""Loading a model for the transformers backend, with its adapter and its chat template."""

import json
import sys
from contextlib import suppress
from typing import Any

import torch
import transformers

from bench.errors import ModelError
from bench.models.chat import NoTemplateError, is_mistral
from bench.models.options import for_the_library
from bench.models.protocol import Request
from bench.models.spec import ModelSpec

_FOR_EVERY_FILE = ("revision", "trust_remote_code", "token", "cache_dir", "subfolder", "local_files_only", "gguf_file")


def fastest_dtype() -> Any:
    """bf16 where hardware has it. Emulated, it is several times slower than fp32."""
    if torch.cuda.is_available():
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    probes = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    return torch.bfloat16 if any(getattr(torch.cpu, probe, bool)() for probe in probes) else torch.float32


def load(spec: ModelSpec) -> tuple[Any, Any]:
    """The tokenizer, and the model on its device."""
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    options = {"trust_remote_code": False, **for_the_library(spec.options)}
    if ignored := sorted(options.keys() & transformers.GenerationConfig().to_dict()):
        raise ModelError(f"the transformers backend would ignore the engine option '{ignored[0]}'")
    shared = {name: options[name] for name in _FOR_EVERY_FILE if name in options}
    try:
        config = transformers.AutoConfig.from_pretrained(spec.name, **shared)
        tokenizer = transformers.AutoTokenizer.from_pretrained(spec.name, **shared)
        auto = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
        model = auto.from_pretrained(spec.name, **{"dtype": fastest_dtype(), **options})
        if torch.cuda.is_available() and "device_map" not in options:
            model.to("cuda")
    except Exception as error:  # a hub, a file system and each architecture raise their own kinds
        raise ModelError(f"could not load the model '{spec.name}': {' '.join(str(error).split())}") from None
    if adapter := spec.options.get("adapter"):
        _add_adapter(model, str(adapter))
    return tokenizer, model


def _add_adapter(model: Any, name: str) -> None:
    """It is not merged, since in bf16 that rounds small changes away."""
    try:
        report = model.load_adapter(name)
    except Exception as error:
        raise ModelError(f"could not load the adapter '{name}': {' '.join(str(error).split())}") from None
    # transformers only warns, and would run with the rest.
    if report and (unfit := report.missing_keys or report.unexpected_keys):
        raise ModelError(f"the adapter '{name}' was made for another model: {min(unfit)} has no counterpart")


class TokenizerTemplate:
    """A Jinja template, or mistral-common's encoder, which reads no control token from text."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def __call__(self, request: Request, arguments: dict[str, Any]) -> list[int]:
        messages: list[Any] = list(request.messages)
        if not is_mistral(self._tokenizer):
            if not (self._tokenizer.chat_template or "chat_template" in arguments):
                raise NoTemplateError
            messages = [*map(_with_arguments_as_objects, messages)]
        if request.started:
            messages.append({"role": "assistant", "content": request.started})
        try:
            tokens: list[int] = self._tokenizer.apply_chat_template(
                messages,
                tools=list(request.tools) or None,
                add_generation_prompt=not request.started,
                continue_final_message=bool(request.started),
                return_dict=False,
                **arguments,
            )
        except Exception as error:  # a template is a program, and may raise anything
            raise ValueError(str(error) or type(error).__name__) from None
        return tokens


def _with_arguments_as_objects(message: dict[str, Any]) -> dict[str, Any]:
    calls = []
    for call in message.get("tool_calls", ()):
        function = dict(call["function"])
        with suppress(ValueError, RecursionError):
            function["arguments"] = json.loads(function["arguments"])
        calls.append(call | {"function": function})
    return message | {"tool_calls": calls} if calls else message
