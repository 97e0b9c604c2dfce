"""vLLM's front end on a machine that its engine cannot run on."""

import os
import shutil
from importlib import metadata
from importlib.util import find_spec

import pytest

needs_vllm = pytest.mark.skipif(not find_spec("vllm"), reason="needs vLLM")


def can_run_engine():
    return bool(shutil.which("nvidia-smi") or shutil.which("rocm-smi") or "cpu" in metadata.version("vllm"))


def allow_front_end(monkeypatch):
    """Call it before vLLM is imported."""
    os.environ["VLLM_NO_USAGE_STATS"] = "1"
    if not can_run_engine():
        os.environ.setdefault("VLLM_TARGET_DEVICE", "cpu")
        # It prepares the engine's kernels, of which the official wheel has none for a CPU.
        monkeypatch.setattr("vllm.platforms.cpu.CpuPlatform.check_and_update_config", lambda *_: None)
