"""Writes grids.ts beside this file. Needs gguf and numpy."""

import base64
from importlib.metadata import version
from pathlib import Path

import numpy as np
from gguf import quants

lines = [
    f"// Written by make_grids.py. The figures are ggml's, from the gguf package {version('gguf')}:",
    "// https://github.com/ggml-org/llama.cpp, MIT licence, copyright (c) 2023 Georgi Gerganov.",
    "",
    "/** `packed` is base64. It holds each value's position in `levels`, in `bits` bits, lowest bits first. */",
    "export const GRIDS = {",
]
for name in ("iq1_s", "iq2_xxs", "iq2_xs", "iq2_s", "iq3_xxs", "iq3_s"):
    kind = getattr(quants, name.upper())
    kind.init_grid()
    levels, codes = np.unique(kind.grid.reshape(-1).astype(int), return_inverse=True)
    bits = 2 if len(levels) <= 4 else 4
    packed = (codes.reshape(-1, 8 // bits) << np.arange(0, 8, bits)).sum(axis=1).astype(np.uint8)
    lines += [
        f"  {name}: {{",
        f"    levels: {levels.tolist()},",
        f"    bits: {bits},",
        "    packed:",
        f"      '{base64.b64encode(packed.tobytes()).decode()}',",
        "  },",
    ]
Path(__file__).with_name("grids.ts").write_text("\n".join([*lines, "};", ""]))
