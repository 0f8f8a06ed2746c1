"""Runs the CNN of port_tensorflow.py, as one would write it in PyTorch."""

import torch
from safetensors.torch import load_file
from serve import serve
from torch import nn


def run_cnn(path, pictures):
    m = nn.ModuleDict({
        "conv": nn.ModuleList([nn.Conv2d(3, 4, 3)]),
        "norm": nn.BatchNorm2d(4),
        "depth": nn.Conv2d(4, 8, (3, 2), groups=4, bias=False),
        "separable": nn.ModuleDict({"depthwise": nn.Conv2d(8, 8, 2, groups=8, bias=False), "pointwise": nn.Conv2d(8, 5, 1)}),
        "hidden": nn.Linear(40, 10),
        "logits": nn.Linear(10, 3),
    }).eval()
    m.load_state_dict(load_file(path))
    x = m.norm(m.conv[0](torch.tensor(pictures).permute(0, 3, 1, 2))).relu()
    x = m.separable.pointwise(m.separable.depthwise(m.depth(x)))
    return m.logits(m.hidden(x.flatten(1)).relu()).tolist()


serve(run_cnn)
