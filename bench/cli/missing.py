"""What to say when a command needs a library that the slim install leaves out."""

_MODELS = "running a model in this process"
# For each module: its package, and what it is for.
LEFT_OUT = {
    "datasets": ("datasets", "reading or writing Parquet and datasets"),
    "faiss": ("faiss-cpu", "dense or hybrid retrieval"),
    "llguidance": ("llguidance", _MODELS),
    "mcp": ("mcp", "asking a live MCP server"),
    "pandas": ("pandas", "a data frame"),
    "peft": ("peft", _MODELS),
    "psutil": ("psutil", _MODELS),
    "pypdf": ("pypdf", "reading a PDF"),
    "rouge_score": ("rouge-score", "the grounding detector"),
    "sacrebleu": ("sacrebleu", "the grounding detector"),
    "safetensors": ("safetensors", _MODELS),
    "sentence_transformers": ("sentence-transformers", _MODELS),
    "sklearn": ("scikit-learn", "fitting a detector"),
    "torch": ("torch", _MODELS),
    "transformers": ("transformers", _MODELS),
    "z3": ("z3-solver", "checking plans"),
}


def what_to_install(module: str) -> str | None:
    """None for a module that every install has."""
    if (known := LEFT_OUT.get(module.partition(".")[0])) is None:
        return None
    package, purpose = known
    alone = "" if purpose == _MODELS else f", or add this alone with `pip install {package}`"
    return (
        f"{purpose} needs {package}, which the slim install leaves out. "
        f"Install everything with `pip install .` in a checkout{alone}."
    )
