"""Makes the repair and probe samples from one tiny Llama. Needs torch, transformers and a build of the command.

The model learns the probe's own text by heart, so that a mistake in its weights shows in its loss.
"""

import json
import shutil
import subprocess

import torch
from safetensors.torch import save_file
from transformers import LlamaConfig, LlamaForCausalLM

from sample_folder import ROOT, empty_folder, publish

TOKENIZER = ROOT / "e2e" / "corpus" / "families" / "llama3" / "model"
HEADS = 2

command = ["node", ROOT / "launcher" / "tensorglass.js", "probe", TOKENIZER, "--json"]
ids = torch.tensor([json.loads(subprocess.check_output(command))["probe"]["ids"]])
like = json.loads((TOKENIZER / "config.json").read_text())

torch.manual_seed(0)
torch.set_num_threads(1)
config = LlamaConfig(hidden_size=32, intermediate_size=64, num_hidden_layers=4, num_attention_heads=HEADS,
                     architectures=["LlamaForCausalLM"],
                     **{key: like[key] for key in ("vocab_size", "bos_token_id", "eos_token_id")})
model = LlamaForCausalLM(config)
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
while (loss := model(ids, labels=ids).loss) > 0.4:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
state = model.bfloat16().state_dict()
config.dtype = torch.bfloat16


def save(folder, tensors):
    config.save_pretrained(folder)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    for name in "tokenizer.json", "tokenizer_config.json":
        shutil.copyfile(TOKENIZER / name, folder / name)


save(empty_folder("repair"), {f"_orig_mod.{name}": tensor for name, tensor in state.items()})
publish("repair", "A model that will not load", "Saved after torch.compile. See why, and repair it", tab="health")

# A converter's usual mistake: one layer's queries stay in Meta's row order.
name = "model.layers.2.self_attn.q_proj.weight"
interleaved = state[name].unflatten(0, (HEADS, 2, -1)).transpose(1, 2).flatten(0, 2).contiguous()
folder = empty_folder("probe")
save(folder / "original", state)
save(folder / "converted", state | {name: interleaved})
publish("probe", "Probe a conversion", "Run two copies of a model. Which layer went wrong?", tab="probe",
        compare=sorted(f"converted/{file.name}" for file in (folder / "converted").iterdir()))
