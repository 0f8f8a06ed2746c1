"""A Hugging Face folder in the shapes of Llama 3.2 1B, with a vocabulary as large."""

import itertools
import json

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

HIDDEN, INNER, KEYS, TOKENS = 2048, 8192, 512, 128_256
LAYER = {"input_layernorm": (HIDDEN,), "post_attention_layernorm": (HIDDEN,),
         "self_attn.q_proj": (HIDDEN, HIDDEN), "self_attn.k_proj": (KEYS, HIDDEN), "self_attn.v_proj": (KEYS, HIDDEN),
         "self_attn.o_proj": (HIDDEN, HIDDEN),
         "mlp.gate_proj": (INNER, HIDDEN), "mlp.up_proj": (INNER, HIDDEN), "mlp.down_proj": (HIDDEN, INNER)}


def tokenizer():
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pairs = list(itertools.product(letters, letters))
    merges = pairs + list(itertools.islice(((a + b, c) for a, b in pairs for c in letters), TOKENS - 256 - len(pairs)))
    made = Tokenizer(models.BPE({token: id for id, token in enumerate(letters + [a + b for a, b in merges])}, merges))
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return made


def llama_folder(layers):
    def make(folder):
        torch.manual_seed(0)
        shapes = {"embed_tokens": (TOKENS, HIDDEN), "norm": (HIDDEN,),
                  **{f"layers.{layer}.{name}": shape for layer in range(layers) for name, shape in LAYER.items()}}
        save_file({f"model.{name}.weight": torch.empty(shape, dtype=torch.bfloat16).normal_(len(shape) == 1, 0.02)
                   for name, shape in shapes.items()}, folder / "model.safetensors", {"format": "pt"})
        tokenizer().save(str(folder / "tokenizer.json"))
        (folder / "config.json").write_text(json.dumps({
            "architectures": ["LlamaForCausalLM"], "model_type": "llama", "vocab_size": TOKENS, "hidden_size": HIDDEN,
            "intermediate_size": INNER, "num_hidden_layers": layers, "num_attention_heads": 32, "num_key_value_heads": 8,
            "tie_word_embeddings": True}))
    return make
