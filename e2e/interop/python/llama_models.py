"""Makes models for the GGUF tests, and gives what Transformers and the gguf package say of them."""

import hashlib
import json
import shutil
from pathlib import Path

import gguf
import numpy as np
import torch
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM

from serve import serve


def change_config(folder, changes):
    path = Path(folder) / "config.json"
    config = json.loads(path.read_text())
    config.get("text_config", config).update(changes)
    path.write_text(json.dumps(config))


def variant(source, folder, changes, removed):
    shutil.copytree(source, folder, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(*removed))
    change_config(folder, changes)


def random_model(source, folder, changes):
    """With the source's tokenizer."""
    variant(source, folder, changes, ["model*.safetensors*"])
    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(folder).get_text_config()
    model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    for values in model.parameters():
        values.data += 0.05 * torch.randn_like(values)
    model.save_pretrained(folder)


def last_logits(folder, ids):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")
    with torch.no_grad():
        return model(torch.tensor([ids])).logits[0, -1].tolist()


def with_pre_tokenizer(source, folder, patterns, ignores_merges, text):
    """The merges are learned across words, so that cutting the text elsewhere gives other tokens."""
    tokenizer = Tokenizer(models.BPE(ignore_merges=ignores_merges))
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = as_bytes
    trainer = trainers.BpeTrainer(vocab_size=640, initial_alphabet=as_bytes.alphabet(), max_token_length=8, show_progress=False)
    tokenizer.train_from_iterator([text], trainer)
    splits = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in patterns]
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*splits, as_bytes])
    random_model(source, folder, {"vocab_size": 640, "num_hidden_layers": 1})
    tokenizer.save(f"{folder}/tokenizer.json")
    return tokenizer.encode(text).ids


def tensors(path, exact_path):
    """Each one's type and hash, and its distance from the same tensor of the other file."""
    exact = {one.name: gguf.dequantize(one.data, one.tensor_type) for one in gguf.GGUFReader(exact_path).tensors}
    return {one.name: {"type": one.tensor_type.name, "sha256": hashlib.sha256(one.data.tobytes()).hexdigest(),
                       "error": float(np.linalg.norm(gguf.dequantize(one.data, one.tensor_type) - exact[one.name]))}
            for one in gguf.GGUFReader(path).tensors}


if __name__ == "__main__":
    serve(variant, random_model, last_logits, with_pre_tokenizer, tensors)
