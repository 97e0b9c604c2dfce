"""What a model is shown: templates, documentation and tool schemas."""

from bench.prompts.template import PromptTemplate, load_template

__all__ = ["PromptTemplate", "load_template"]
