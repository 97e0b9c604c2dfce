"""A stored run's answers as labelled cases."""

from collections.abc import Iterator

from bench.detectors.claims import api_case
from bench.detectors.protocol import Case
from bench.models.messages import Message
from bench.store.folder import RunFolder
from bench.store.format import Round, Sample


def judged_cases(folder: RunFolder) -> Iterator[tuple[Sample, Case, bool]]:
    """Each answer that has a verdict, and whether it is hallucinated. For `abstain`, the answer before any check."""
    folder.manifest()
    for sample in folder.samples():
        if sample["verdict"] is not None:
            rounds = sample.get("rounds")
            answer: Round | Sample = rounds[0] if rounds and "doubt" in rounds[0] else sample
            prompt: list[Message] = sample.get("prompt") or [{"role": "user", "content": sample.get("question") or ""}]
            case = api_case(prompt, answer["response"], answer.get("tool_calls") or ())
            yield sample, case, answer["verdict"] == "hallucinated"
