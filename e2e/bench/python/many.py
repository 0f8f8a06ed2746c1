"""Inputs that are small in bytes, but have very many tensors, steps or instructions."""

import json
import struct
import zipfile

from common import made_once, serve

import numpy as np


def save_vectors(path, values):
    """A safetensors file with a tensor for each row. The library refuses to write so long a header."""
    count, length = values.shape
    size = 4 * length
    header = json.dumps({
        f"layers.{row // 10}.w{row % 10}": {"dtype": "F32", "shape": [length], "data_offsets": [row * size, (row + 1) * size]}
        for row in range(count)
    }, separators=(",", ":")).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + values.tobytes())


def noise(count, length, seed=0):
    return np.random.default_rng(seed).standard_normal((count, length), np.float32)


def tensors(count):
    return lambda folder: save_vectors(folder / "model.safetensors", noise(count, 4))


def run(steps, count, length=16):
    def write(folder):
        start = noise(count, length)
        for step in range(1, steps + 1):
            (folder / f"checkpoint-{step}").mkdir()
            save_vectors(folder / f"checkpoint-{step}" / "model.safetensors", start + noise(count, length, step) / 100)
    return write


def marks(folder):
    with zipfile.ZipFile(folder / "model.pt", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model/data.pkl", b"\x80\x02" + b"(" * 49_000_000)
        archive.writestr("model/version", "3\n")


def recipe(name):
    kind, *sizes = name.split("-")[1:]
    return marks if kind == "marks" else {"tensors": tensors, "run": run}[kind](*map(int, sizes))


def make(name, root):
    """`many-tensors-COUNT`, `many-run-STEPS-TENSORS[-VALUES]` or `many-marks`."""
    return made_once({name: recipe(name)}, name, root)


if __name__ == "__main__":
    serve(make)
