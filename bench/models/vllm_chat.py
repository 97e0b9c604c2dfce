"""Prompts and replies through the renderer and the parsers that `vllm serve` uses."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionRequest
from vllm.renderers.online_renderer import OnlineRenderer

from apizoo.reading.answer import Answer
from apizoo.reading.tools import find_written
from bench.errors import ModelError
from bench.models.background_loop import BackgroundLoop
from bench.models.chat import NoTemplateError
from bench.models.openai_wire import conversation
from bench.models.protocol import Reply, Request


class VllmChat:
    def __init__(self, engine: Any, tool_parser: str | None) -> None:
        self._config = engine.model_config
        self._tokenizer = engine.renderer.tokenizer
        self._is_harmony = self._config.hf_config.model_type == "gpt_oss"
        self._renderer = OnlineRenderer(
            model_config=self._config,
            renderer=engine.renderer,
            request_logger=None,
            chat_template=None,
            chat_template_content_format="auto",
            trust_request_chat_template=True,
            enable_auto_tools=True,
            tool_parser=tool_parser or ("openai" if self._is_harmony else None),
            reasoning_parser=engine.vllm_config.structured_outputs_config.reasoning_parser or None,
        )
        self._loop = BackgroundLoop()

    def __call__(self, request: Request, arguments: dict[str, Any]) -> list[int]:
        if request.started and self._is_harmony:
            raise ModelError("vLLM cannot continue a started reply of gpt-oss; use a prompt that ends with the user")
        try:
            rendered = self._loop.submit(self._renderer.render_chat(_chat_request(request, arguments))).result()
        except Exception as error:  # its validation errors share no base class
            if type(error).__name__ == "ChatTemplateResolutionError":  # which moves between releases
                raise NoTemplateError from None
            raise ValueError(str(error)) from None
        if not isinstance(rendered, tuple):
            raise ValueError(rendered.error.message)
        return list(rendered[1][0]["prompt_token_ids"])

    def parsed(self, request: Request, arguments: dict[str, Any], output: Any, text: str, unparsed: Reply) -> Reply:
        """`unparsed` with its reasoning and its calls split off from `text`, where there is a parser for them."""
        if self._renderer.parser is None or request.started:
            return unparsed
        asked = _chat_request(request, arguments)
        parser = self._renderer.parser(
            self._tokenizer,
            asked.tools,
            chat_template_kwargs=self._renderer.effective_chat_template_kwargs(asked),
            model_config=self._config,
        )
        parser.set_prompt_token_ids(output.prompt_token_ids)
        with suppress(Exception):  # what a parser cannot read, the judge still may
            reasoning, content, calls = parser.parse(
                text, asked, enable_auto_tools=True, model_output_token_ids=output.outputs[0].token_ids
            )
            native = tuple({"name": call.name, "arguments": call.arguments} for call in calls or ())
            reply = replace(unparsed, text=content, tool_calls=native, reasoning=reasoning or None)
            if calls and unparsed.finish_reason == "length":  # some close a call that was cut off, without its end
                return unparsed
            # Some parsers drop a call that is broken, or is to a tool that does not exist: the very ones to count.
            if _count_calls(reply) >= _count_calls(unparsed, reasoning or ""):
                return reply
        return unparsed

    def for_reasoning_parser(self, request: Request, arguments: dict[str, Any]) -> dict[str, Any]:
        """What the engine's own parser needs to tell where a grammar starts."""
        keywords = self._renderer.effective_chat_template_kwargs(_chat_request(request, arguments))
        return {"chat_template_kwargs": keywords}

    def close(self) -> None:
        self._loop.close()


def _chat_request(request: Request, arguments: dict[str, Any]) -> Any:
    keywords = dict(arguments)
    fields = {name: keywords.pop(name) for name in ("chat_template", "reasoning_effort") if name in keywords}
    return ChatCompletionRequest(**conversation(request), **fields, chat_template_kwargs=keywords or None)


def _count_calls(reply: Reply, reasoning: str = "") -> int:
    said = Answer.of((reply.text or "").replace(reasoning, "", 1)).text
    return len(reply.tool_calls) + len(find_written(said))
