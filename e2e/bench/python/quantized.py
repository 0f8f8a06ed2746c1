"""Models of 2^29 quantized values, and PyTorch dequantizing them as their libraries do without a GPU.

The codes are random, under plausible scales.
"""

import json

import torch
from safetensors.torch import save_file

SIDE, COUNT, GROUP, BLOCK = 4096, 32, 128, 64
STATE = "weight.quant_state.bitsandbytes__nf4"
NF4 = [-1.0, -0.6961928, -0.5250731, -0.3949175, -0.2844414, -0.1847734, -0.09105, 0.0,
       0.0795803, 0.1609302, 0.2461123, 0.3379152, 0.4407098, 0.562617, 0.7229568, 1.0]


def random_bytes(*shape):
    return torch.randint(256, shape, dtype=torch.uint8)


def scales(*shape):
    return (1 + torch.rand(shape)) / 200


def gptq_parts():
    return {"qweight": random_bytes(SIDE // 8, SIDE * 4).view(torch.int32), "scales": scales(SIDE // GROUP, SIDE).half(),
            "qzeros": torch.full((SIDE // GROUP, SIDE // 8), 0x77777777, dtype=torch.int32), "g_idx": (torch.randperm(SIDE) // GROUP).int()}


def gptq_weight(part):
    shifts, groups = torch.arange(0, 32, 4, dtype=torch.int32), part("g_idx").long()
    codes = ((part("qweight")[:, None, :] >> shifts[:, None]).to(torch.int8) & 15).flatten(0, 1)
    zeros = ((part("qzeros")[:, :, None] >> shifts).to(torch.int8) & 15).flatten(1) + 1
    return (codes - zeros[groups]) * part("scales").float()[groups]


def nf4_parts():
    state = json.dumps({"quant_type": "nf4", "blocksize": BLOCK, "dtype": "bfloat16", "shape": [SIDE, SIDE]})
    return {"weight": random_bytes(SIDE * SIDE // 2, 1), "weight.absmax": scales(SIDE * SIDE // BLOCK),
            "weight.quant_map": torch.tensor(NF4), STATE: torch.tensor(list(state.encode()), dtype=torch.uint8)}


def nf4_weight(part):
    codes = torch.cat([part("weight") >> 4, part("weight") & 15], 1).int()
    return part("weight.quant_map")[codes].view(-1, BLOCK) * part("weight.absmax")[:, None]


def fp8_parts():
    return {"weight": (torch.randn(SIDE, SIDE) * 64).to(torch.float8_e4m3fn), "weight_scale_inv": scales(SIDE // GROUP, SIDE // GROUP)}


def fp8_weight(part):
    return part("weight").float().view(SIDE // GROUP, GROUP, -1, GROUP) * part("weight_scale_inv")[:, None, :, None]


SCHEMES = {
    "gptq": (gptq_parts, gptq_weight, {"quant_method": "gptq", "bits": 4, "group_size": GROUP, "desc_act": True}),
    "nf4": (nf4_parts, nf4_weight, {"quant_method": "bitsandbytes"}),
    "fp8-block": (fp8_parts, fp8_weight, {"quant_method": "fp8", "weight_block_size": [GROUP, GROUP]}),
}


def recipe(scheme):
    def make(folder):
        parts, _, settings = SCHEMES[scheme]
        torch.manual_seed(0)
        save_file({f"layers.{number}.proj.{name}": part for number in range(COUNT) for name, part in parts().items()}, folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps({"quantization_config": settings}))
    return make


def dequantized(file, scheme):
    for number in range(COUNT):
        yield SCHEMES[scheme][1](lambda name: file.get_tensor(f"layers.{number}.proj.{name}"))
