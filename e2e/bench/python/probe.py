"""Llamas of random weights for the probe's rows, and one pass of Transformers over them."""

import json
import subprocess
import sys

from common import made_once, serve

HIDDEN, INNER, KEYS, VOCABULARY = 2048, 8192, 512, 128256
CONFIG = {
    "architectures": ["LlamaForCausalLM"], "model_type": "llama", "dtype": "bfloat16", "hidden_size": HIDDEN, "intermediate_size": INNER,
    "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": VOCABULARY, "rope_theta": 500000.0, "tie_word_embeddings": True,
}
SHAPES = {
    "self_attn.q_proj": (HIDDEN, HIDDEN), "self_attn.k_proj": (KEYS, HIDDEN), "self_attn.v_proj": (KEYS, HIDDEN), "self_attn.o_proj": (HIDDEN, HIDDEN),
    "mlp.gate_proj": (INNER, HIDDEN), "mlp.up_proj": (INNER, HIDDEN), "mlp.down_proj": (HIDDEN, INNER),
}
# In a process of its own, as the command is.
PASS = """
import resource, sys, time
start = time.perf_counter()
import torch
from transformers import AutoTokenizer, LlamaForCausalLM
imported = time.perf_counter()
ids = AutoTokenizer.from_pretrained(sys.argv[1])(sys.argv[2], return_tensors="pt").input_ids
model = LlamaForCausalLM.from_pretrained(sys.argv[1], dtype=getattr(torch, sys.argv[3]))
with torch.no_grad():
    loss = model(ids, labels=ids).loss.item()
end = time.perf_counter()
print(end - start, end - imported, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6, loss)
"""


def tokenizer():
    """As large as Llama 3's, since reading it is part of the work. Each digit is a token."""
    from itertools import product
    from string import ascii_letters

    from tokenizers import Tokenizer, models, pre_tokenizers

    longer = ["".join(letters) for length in (2, 3) for letters in product(ascii_letters, repeat=length)]
    tokens = (sorted(pre_tokenizers.ByteLevel.alphabet()) + longer)[:VOCABULARY]
    merges = [(token[:at], token[at:]) for token in tokens for at in range(1, len(token))]
    made = Tokenizer(models.BPE({token: id for id, token in enumerate(tokens)}, merges))
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return made


def llama(layers):
    """With 16 layers it has the shapes of Llama 3.2 1B."""

    def write(folder):
        import torch
        from safetensors.torch import save_file

        torch.manual_seed(0)
        noise = (torch.randn(VOCABULARY * HIDDEN) / 50).bfloat16()
        ones = lambda: torch.ones(HIDDEN, dtype=torch.bfloat16)  # noqa: E731
        files = {}
        for shard in range(layers + 1):
            tensors = {"model.embed_tokens.weight": noise.view(VOCABULARY, HIDDEN), "model.norm.weight": ones()}
            if shard < layers:
                own = {name: noise[7 * shard + at :][: rows * columns].view(rows, columns).clone() for at, (name, (rows, columns)) in enumerate(SHAPES.items())}
                own |= {"input_layernorm": ones(), "post_attention_layernorm": ones()}
                tensors = {f"model.layers.{shard}.{name}.weight": value for name, value in own.items()}
            file = f"model-{shard + 1:05}-of-{layers + 1:05}.safetensors"
            save_file(tensors, folder / file, {"format": "pt"})
            files |= dict.fromkeys(tensors, file)
        (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": files}))
        (folder / "config.json").write_text(json.dumps(CONFIG | {"num_hidden_layers": layers}))
        (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "TokenizersBackend"}')
        tokenizer().save(str(folder / "tokenizer.json"))

    return write


def make(name, root):
    return made_once({f"llama-{layers}-layers": llama(layers) for layers in (2, 16, 64)}, name, root)


def run_transformers(folder, text, dtype):
    """Its seconds with and without the imports, its peak memory in MB, and the loss."""
    done = subprocess.run([sys.executable, "-c", PASS, folder, text, dtype], check=True, capture_output=True, text=True)
    return [float(word) for word in done.stdout.split()]


if __name__ == "__main__":
    serve(make, run_transformers)
