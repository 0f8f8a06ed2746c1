"""Makes casts/: awkward float32 and float64 values, and the hash of what NumPy and ml_dtypes cast them to.

Types of 8 and 16 bits need no input file: all their bit patterns are cast, in order.
"""

import hashlib
import json
from pathlib import Path

import ml_dtypes
import numpy as np

FOLDER = Path(__file__).parent.parent / "casts"
TARGETS = ["float64", "float32", "float16", "bfloat16"]
SMALL = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"]


def patterns(name):
    dtype = np.dtype(name)
    return np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype)


def awkward(dtype, rng):
    """Random bits, and the ties between neighbouring narrower floats with the values on either side of each."""
    word = f"u{np.dtype(dtype).itemsize}"
    ties = [np.array([0, 65520, 2.0**-25, 2.0**-150, 2.0**-134, 2.0**128 - 2.0**103, 2.0**128 - 2.0**119, np.inf])]
    for narrow, bits in [("float16", "u2"), ("bfloat16", "u2"), ("float32", "u4")]:
        codes = np.concatenate([np.arange(20), rng.integers(0, np.iinfo(bits).max // 2, 300)]).astype(bits)
        ties.append((codes.view(narrow).astype("f8") + (codes + 1).view(narrow).astype("f8")) / 2)
    centres = np.concatenate(ties).astype(dtype).view(word)
    values = np.concatenate([centres - 1, centres, centres + 1]).view(dtype)
    return np.concatenate([values, -values, rng.integers(0, np.iinfo(word).max, 2000, dtype=word).view(dtype)])


def main():
    FOLDER.mkdir(exist_ok=True)
    rng = np.random.default_rng(0)
    inputs = {name: awkward(name, rng) for name in ["float64", "float32"]}
    for name, values in inputs.items():
        values.tofile(FOLDER / f"{name}.bin")
    inputs |= {name: patterns(name) for name in ["float16", "bfloat16", *SMALL]}
    casts = [
        {"from": name, "to": to, "sha256": hashlib.sha256(values.astype(to).tobytes()).hexdigest()}
        for name, values in inputs.items()
        for to in TARGETS
        if to != name
    ]
    oracle = f"NumPy {np.__version__}, ml_dtypes {ml_dtypes.__version__}"
    (FOLDER / "expected.json").write_text(json.dumps({"oracle": oracle, "casts": casts}, indent=1) + "\n")


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main()
