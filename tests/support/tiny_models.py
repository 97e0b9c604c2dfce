"""Models of random weights, so that nothing is downloaded."""

import tokenizers
import torch
import transformers

from support.texts import BRIDGE

TEMPLATE = "{% for each in messages %}{{ each.role }}: {{ each.content }}\n{% endfor %}assistant:"
SIZES = {
    "vocab_size": 512,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}


def tiny_tokenizer(template=TEMPLATE, markers=()):
    trained = tokenizers.ByteLevelBPETokenizer()
    special = ["<pad>", "</s>", *markers]
    trained.train_from_iterator([BRIDGE, "Yes", "No", "yes", "no"], 512, 1, special_tokens=special, show_progress=False)
    trained.save("tokenizer.json")
    named = {"pad_token": "<pad>", "eos_token": "</s>", "chat_template": template}
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file="tokenizer.json", **named)
    tokenizer.add_tokens([f"<unused{number}>" for number in range(512 - len(tokenizer))])
    return tokenizer


def saved(kind, config, **tokenizer_options):
    """In the folder `model`."""
    tokenizer = tiny_tokenizer(**tokenizer_options)
    torch.manual_seed(0)
    network = kind(config).eval().requires_grad_(False)
    for part in (tokenizer, network):
        part.save_pretrained("model")
    return tokenizer, network


def saved_llama(**tokenizer_options):
    config = transformers.LlamaConfig(**SIZES, eos_token_id=1, max_position_embeddings=8192, initializer_range=0.1)
    return saved(transformers.LlamaForCausalLM, config, **tokenizer_options)


def save_adapter(network, folder="adapter"):
    """A LoRA adapter that changes what `network` writes. Gives the two together."""
    import peft

    config = peft.LoraConfig(r=4, lora_alpha=8, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    torch.manual_seed(1)
    adapted = peft.get_peft_model(network, config)
    adapted.save_pretrained(folder)
    return adapted
