"""Makes the quantized sample: the corpus's small Mixtral, and the same rounded to 4 bits in GPTQ's layout. Needs torch and safetensors."""

import json
import shutil

import torch
from safetensors.torch import load_file, save_file

from sample_folder import ROOT, empty_folder, publish

SOURCE = ROOT / "e2e" / "corpus" / "made" / "moe-healthy" / "model"
GROUP = 16


def packed(fields):
    """Eight rows to a row of words, the first in the lowest bits."""
    return (fields.long().unflatten(0, (-1, 8)) << 4 * torch.arange(8)[:, None]).sum(1).int()


def quantized(weight):
    groups = weight.float().T.unflatten(0, (-1, GROUP))
    scales = (groups.abs().amax(1) / 7).half()
    codes = (groups / scales[:, None]).round().clamp(-8, 7).flatten(0, 1) + 8
    # The zero is 8, and is stored less one.
    return {"qweight": packed(codes), "qzeros": packed(torch.full(scales.T.shape, 7)).T, "scales": scales,
            "g_idx": (torch.arange(len(codes)) // GROUP).int()}


folder = empty_folder("quantized")
for name in "original", "gptq":
    (folder / name).mkdir()
for name in "config.json", "model.safetensors":
    shutil.copyfile(SOURCE / name, folder / "original" / name)

state = {}
for name, weight in load_file(SOURCE / "model.safetensors").items():
    if "_proj" in name or ".experts." in name:
        state |= {name.removesuffix("weight") + part: value.contiguous() for part, value in quantized(weight).items()}
    else:
        state[name] = weight
save_file(state, folder / "gptq" / "model.safetensors", {"format": "pt"})
settings = {"quant_method": "gptq", "bits": 4, "group_size": GROUP, "desc_act": False, "sym": True}
config = json.loads((SOURCE / "config.json").read_text()) | {"quantization_config": settings}
(folder / "gptq" / "config.json").write_text(json.dumps(config, indent=2) + "\n")
publish("quantized", "Quantized against original", "What 4 bits cost each layer of a small Mixtral",
        compare=["gptq/config.json", "gptq/model.safetensors"])
