"""`run` with a real model, beside a bare batched `generate` loop and lm-evaluation-harness, as whole processes.

All three get the same prompts, batch size, precision and token limit.

    python -m benchmarks.generate_overhead [--lm-eval PATH_OF_ITS_COMMAND]
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from bench.models.spec import DEFAULT_MODEL
from benchmarks.processes import bench, measure

TASKS, BATCH, TOKENS = 96, 16, 64


def bare_loop(prompts_file: Path) -> None:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_MODEL, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(DEFAULT_MODEL, dtype=torch.float32)
    prompts = [json.loads(line)["prompt"] for line in prompts_file.read_text().splitlines()]
    prompts.sort(key=lambda prompt: len(tokenizer.encode(prompt)))
    for start in range(0, len(prompts), BATCH):
        batch = tokenizer(prompts[start : start + BATCH], return_tensors="pt", padding=True)
        with torch.inference_mode():
            tokenizer.batch_decode(model.generate(**batch, max_new_tokens=TOKENS, do_sample=False))


def write_prompts(samples: Path, path: Path) -> None:
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    chats = (json.loads(line)["prompt"] for line in samples.read_text().splitlines())
    texts = (tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True) for chat in chats)
    path.write_text("".join(json.dumps({"prompt": text}) + "\n" for text in texts))


def lm_eval_command(program: str, prompts: Path) -> list[str | Path]:
    task = {
        "task": "same_prompts",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(prompts)}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "prompt",
        "generation_kwargs": {"until": ["<|im_end|>"], "max_gen_toks": TOKENS, "do_sample": False},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (prompts.parent / "task.yaml").write_text(json.dumps(task))
    model = ["--model", "hf", "--model_args", f"pretrained={DEFAULT_MODEL},dtype=float32", "--device", "cpu"]
    return [program, *model, "--tasks", "same_prompts", "--include_path", prompts.parent, "--batch_size", str(BATCH)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lm-eval", help="its lm_eval command")
    parser.add_argument("--bare", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.bare:
        return bare_loop(options.bare)
    with tempfile.TemporaryDirectory() as name:
        folder, prompts = Path(name), Path(name) / "prompts.jsonl"
        settings = f"--limit {TASKS} --concurrency {BATCH} --max-tokens {TOKENS} --engine-option dtype=float32"
        ours = measure(
            bench("run", "--retriever", "bm25", "--backend", "transformers", *settings.split(), "--out", folder / "run")
        )
        write_prompts(folder / "run/samples.jsonl", prompts)
        costs = {
            "run": ours,
            "bare loop": measure([sys.executable, "-m", "benchmarks.generate_overhead", "--bare", prompts]),
        }
        if options.lm_eval:
            costs["lm-evaluation-harness"] = measure(lm_eval_command(options.lm_eval, prompts))
    for label, cost in costs.items():
        ratio = cost.wall / costs["bare loop"].wall
        print(f"{label}: {cost.wall:.1f} s, {ratio:.2f} of the bare loop; {cost.cpu:.1f} CPU s")
    return None


if __name__ == "__main__":
    main()
