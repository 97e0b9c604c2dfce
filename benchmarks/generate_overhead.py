"""`run` at its default batching, beside a bare batched `generate` loop and lm-evaluation-harness, as whole processes.

All three get the same prompts, precision and token limit. The bare loop sorts its prompts by length, and is measured
at each batch size; the harness gets the fastest of them.

    python -m benchmarks.generate_overhead [--lm-eval PATH_OF_ITS_COMMAND]
    python -m benchmarks.generate_overhead --model HuggingFaceTB/SmolLM2-1.7B-Instruct --random-weights \\
        --dtype bfloat16 --tasks 4096 --batch-sizes 512 1024 2048
"""

import argparse
import json
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from apizoo import load_catalog
from bench.models.spec import DEFAULT_MODEL
from benchmarks.processes import Cost, bench, measure

TOKENS = 64


def device() -> str:
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def bare_loop(name: str, dtype: str, batch_size: int, folder: Path) -> None:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype).to(device())
    prompts = [json.loads(line)["prompt"] for line in (folder / "prompts.jsonl").read_text().splitlines()]
    prompts.sort(key=lambda prompt: len(tokenizer.encode(prompt)))
    answers: dict[str, str] = {}
    for start in range(0, len(prompts), batch_size):
        texts = prompts[start : start + batch_size]
        batch = tokenizer(texts, return_tensors="pt", padding=True).to(model.device)
        written = model.generate(**batch, max_new_tokens=TOKENS, do_sample=False)[:, batch.input_ids.shape[1] :]
        answers.update(zip(texts, tokenizer.batch_decode(written, skip_special_tokens=True), strict=True))
    (folder / f"answers_{batch_size}.json").write_text(json.dumps(answers))


def save_with_random_weights(name: str, dtype: str, folder: Path) -> str:
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    with torch.device(device()):
        AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(name), dtype=dtype).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    torch.cuda.empty_cache()
    return str(folder)


def write_tasks(count: int, path: Path) -> Path:
    """The starter's tasks. Those that come round again are numbered, so that no two prompts are the same."""
    tasks = load_catalog("starter").tasks
    rows = (
        {"id": n, "question": task.question if n < len(tasks) else f"{n}. {task.question}", "accept": task.accept}
        for n, task in enumerate(islice(cycle(tasks), count))
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_prompts(name: str, folder: Path) -> dict[str, str]:
    """Gives the run's answer to each."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    answers = {
        tokenizer.apply_chat_template(sample["prompt"], tokenize=False, add_generation_prompt=True): sample["response"]
        for sample in map(json.loads, (folder / "run/samples.jsonl").read_text().splitlines())
    }
    (folder / "prompts.jsonl").write_text("".join(json.dumps({"prompt": text}) + "\n" for text in answers))
    return answers


def lm_eval_arguments(name: str, dtype: str, batch_size: int, folder: Path) -> list[str]:
    task = {
        "task": "same_prompts",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(folder / "prompts.jsonl")}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "prompt",
        "generation_kwargs": {"until": ["<|im_end|>"], "max_gen_toks": TOKENS, "do_sample": False},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "task.yaml").write_text(json.dumps(task))
    model = ["--model", "hf", "--model_args", f"pretrained={name},dtype={dtype}", "--device", device()]
    return [*model, "--tasks", "same_prompts", "--include_path", str(folder), "--batch_size", str(batch_size)]


def report(label: str, cost: Cost, bare: Cost, same: int | None = None) -> None:
    times = f"{cost.wall:.1f} s ({cost.wall / bare.wall:.2f}), {cost.cpu:.1f} CPU s ({cost.cpu / bare.cpu:.2f})"
    print(f"{label}: {times}" + ("" if same is None else f", {same} answers the same"))


def compare(options: argparse.Namespace, folder: Path) -> None:
    name, dtype = options.model, options.dtype
    if options.random_weights:
        name = save_with_random_weights(name, dtype, folder / "model")
    settings = f"--retriever bm25 --backend transformers --max-tokens {TOKENS} --engine-option dtype={dtype}".split()
    tasks = write_tasks(options.tasks, folder / "tasks.jsonl")
    ours = measure(bench("run", "--model", name, "--tasks", tasks, *settings, "--out", folder / "run"))
    print(f"measured run: {ours.wall:.1f} s", file=sys.stderr)
    answers = write_prompts(name, folder)
    loop = [sys.executable, "-m", "benchmarks.generate_overhead", "--model", name, "--dtype", dtype, "--bare", folder]
    bare = {}
    for size in options.batch_sizes:
        try:
            bare[size] = measure([*loop, "--batch-sizes", str(size)])
            print(f"measured the bare loop at {size}: {bare[size].wall:.1f} s", file=sys.stderr)
        except SystemExit as failure:
            if "OutOfMemoryError" not in str(failure):
                raise
            print(f"bare loop, batch {size}: out of memory")
    best = min(bare, key=lambda size: bare[size].wall)
    written = {size: json.loads((folder / f"answers_{size}.json").read_text()).items() for size in bare}
    print(f"{len(answers)} prompts on {device()}. Ratios and the same answers are against the bare loop at {best}.")
    report("run", ours, bare[best], len(answers.items() & written[best]))
    for size, cost in bare.items():
        report(f"bare loop, batch {size}", cost, bare[best], len(written[size] & written[best]))
    if options.lm_eval:
        cost = measure([options.lm_eval, *lm_eval_arguments(name, dtype, best, folder)])
        report(f"lm-evaluation-harness, batch {best}", cost, bare[best])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--random-weights", action="store_true", help="take only its shape and its tokenizer")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--tasks", type=int, default=96)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[16], help="of the bare loop")
    parser.add_argument("--lm-eval", help="its lm_eval command")
    parser.add_argument("--bare", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.bare:
        bare_loop(options.model, options.dtype, options.batch_sizes[0], options.bare)
    else:
        with tempfile.TemporaryDirectory() as folder:
            compare(options, Path(folder))


if __name__ == "__main__":
    main()
