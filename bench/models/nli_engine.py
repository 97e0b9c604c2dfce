"""Entailment through transformers: an NLI classifier, an instruction-tuned T5 asked yes or no, or Vectara's HHEM."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers

from bench.errors import ModelError
from bench.models.entailment import Entailment, Pair

_BATCH_TOKENS = {"cpu": 1024, "cuda": 16_384}
_DEFAULT_LENGTH = 512
_T5_PROMPT = 'Premise: {}\n\nHypothesis: {}\n\nDoes the premise entail the hypothesis? Answer "yes" or "no".'
_HHEM_PROMPT = "<pad> Determine if the hypothesis is true given the premise?\n\nPremise: {}\n\nHypothesis: {}"
_SUPPORTING = ("entail", "support", "consistent")
_CONTRADICTING = ("contradict", "refute")


@dataclass(frozen=True)
class _Head:
    """How one kind of model is asked, and how its output is read."""

    tokenizer: Any
    model: Any
    logits: Callable[[Any], Any]  # from a padded batch to one row of label logits for each pair
    support: int
    contradiction: int | None = None
    prompt: str = ""  # without one, the tokenizer joins the pair


class TransformersClassifier:
    def __init__(self, name: str) -> None:
        self.name = name
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # what matters in its loading report is checked here
        try:
            self._head = _load(name)
        except Exception as error:  # a hub, a file system and each architecture raise their own kinds
            raise ModelError(f"could not load the NLI model '{name}': {' '.join(str(error).split())}") from None
        finally:
            transformers.logging.set_verbosity(verbosity)
        self._head.model.to("cuda" if torch.cuda.is_available() else "cpu")
        positions = getattr(self._head.model.config, "max_position_embeddings", None) or _DEFAULT_LENGTH
        self._length = min(self._head.tokenizer.model_max_length, positions)

    def classify(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Entailment]]:
        batch: list[tuple[Pair, Any]] = []
        for pair, tokens in sorted(((pair, self._encode(pair)) for pair in pairs), key=lambda x: len(x[1].input_ids)):
            if len(tokens.input_ids) > self._length:
                yield pair, self._in_halves(*pair)
                continue
            if batch and (len(batch) + 1) * len(tokens.input_ids) > _BATCH_TOKENS[self._head.model.device.type]:
                yield from self._run(batch)
                batch = []
            batch.append((pair, tokens))
        if batch:
            yield from self._run(batch)

    def _encode(self, pair: Pair) -> Any:
        texts = [self._head.prompt.format(*pair)] if self._head.prompt else pair
        # A special token written in the text, such as "</s>", is text. HHEM's own prompt needs one.
        return self._head.tokenizer(*texts, verbose=False, split_special_tokens=self._head.prompt != _HHEM_PROMPT)

    def _in_halves(self, premise: str, claim: str) -> Entailment:
        """Nothing is cut off: either half of a premise may support a claim, and both halves of a claim need support."""
        if len(premise) + len(claim) < 12:
            raise ModelError(f"the NLI model '{self.name}' takes only {self._length} tokens")
        if len(premise) >= len(claim):
            return max(result for _, result in self.classify([(half, claim) for half in _halves(premise)]))
        return min(result for _, result in self.classify([(premise, half) for half in _halves(claim)]))

    def _run(self, batch: list[tuple[Pair, Any]]) -> Iterator[tuple[Pair, Entailment]]:
        head = self._head
        padded = head.tokenizer.pad([tokens for _, tokens in batch], return_tensors="pt").to(head.model.device)
        with torch.inference_mode():
            rows = head.logits(padded).double().softmax(-1).tolist()
        for (pair, _), row in zip(batch, rows, strict=True):
            yield pair, Entailment(row[head.support], 0.0 if head.contradiction is None else row[head.contradiction])


def _halves(text: str) -> tuple[str, str]:
    """They overlap, so that a sentence in the middle stays whole in one of them."""
    return text[: len(text) * 3 // 5], text[len(text) * 2 // 5 :]


def _load(name: str) -> _Head:
    settings, _ = transformers.PreTrainedConfig.get_config_dict(name)
    architecture = " ".join(settings.get("architectures") or ())
    if "HHEM" in architecture:
        return _load_hhem(name, settings.get("foundation", "google/flan-t5-base"))
    is_generative = "ConditionalGeneration" in architecture
    auto = transformers.AutoModelForSeq2SeqLM if is_generative else transformers.AutoModelForSequenceClassification
    # Half precision would make a score depend on the machine.
    model, report = auto.from_pretrained(name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True)
    if report["missing_keys"]:
        raise ValueError(f"it is no classifier: it has no weights for {sorted(report['missing_keys'])[0]}")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if is_generative:
        return _yes_or_no_head(tokenizer, model)
    labels = {int(index): label.lower() for index, label in model.config.id2label.items()}
    support = next((index for index, label in labels.items() if label.startswith(_SUPPORTING)), None)
    if support is None:
        raise ValueError(f"none of its labels ({', '.join(labels.values())}) means entailment; see its id2label")
    contradiction = next((index for index, label in labels.items() if label.startswith(_CONTRADICTING)), None)
    return _Head(tokenizer, model, lambda batch: model(**batch).logits, support, contradiction)


def _yes_or_no_head(tokenizer: Any, model: Any) -> _Head:
    spellings = [
        [tokenizer.encode(each, add_special_tokens=False)[0] for each in (word, word.title())] for word in ("yes", "no")
    ]

    def logits(batch: Any) -> Any:
        start = torch.full_like(batch.input_ids[:, :1], model.config.decoder_start_token_id)
        first = model(batch.input_ids, batch.attention_mask, decoder_input_ids=start, use_cache=False).logits[:, 0]
        return torch.stack([first[:, tokens].logsumexp(-1) for tokens in spellings], -1)

    return _Head(tokenizer, model, logits, support=0, prompt=_T5_PROMPT)


def _load_hhem(name: str, foundation: str) -> _Head:
    """HHEM is a T5 token classifier, read at its first token. Its own code is not run."""
    from safetensors.torch import load_file

    stored = load_file(transformers.utils.cached_file(name, "model.safetensors"))
    weights = {key.removeprefix("t5."): value for key, value in stored.items()}
    # The file holds the tied embeddings under one of their names. Left out, the other would stay random.
    tied = ("transformer.shared.weight", "transformer.encoder.embed_tokens.weight")
    weights |= dict.fromkeys(tied, weights[tied[0]] if tied[0] in weights else weights[tied[1]])
    model = transformers.T5ForTokenClassification(transformers.AutoConfig.from_pretrained(foundation))
    model.load_state_dict(weights, strict=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(foundation)
    return _Head(tokenizer, model.eval(), lambda batch: model(**batch).logits[:, 0], support=1, prompt=_HHEM_PROMPT)
