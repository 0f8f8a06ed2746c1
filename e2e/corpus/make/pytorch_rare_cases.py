"""Makes the PyTorch cases for rarer kinds of file, and the byte runs of a file past 4 GiB. Needs what pytorch_cases.py needs."""

import argparse
import base64
import collections
import json
import re
import sys
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import ml_dtypes
import numpy as np
import torch
from torch import nn

import describe
from pytorch_cases import VERSION, entries, fresh, saved

Pair = collections.namedtuple("Pair", "first second")


class Tagged(torch.Tensor):
    pass


class Affine(nn.Module):
    """TorchScript and legacy files hold the source of each class, so PyTorch's own layers are kept out of them."""

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(3, 2))
        self.bias = nn.Parameter(torch.randn(2))

    def forward(self, x):
        return x @ self.weight + self.bias


class Scripted(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = Affine()
        self.register_buffer("scale", torch.rand(2, 2).t())
        self.shifts = [torch.randn(2), torch.randn(2)]
        self.table = {"gain": torch.randn(1)}
        self.steps = 7

    def forward(self, x):
        return self.linear(x) @ self.scale + self.shifts[0] * self.table["gain"]


def expect(path, about, tensors, origin="torch.save", oracle="torch.load", **content):
    describe.write_expected(path.parent, about=about, origin=f"PyTorch {VERSION} {origin}", oracle=f"{oracle} {VERSION}",
                            open=content.pop("open", [path.name]), format="pytorch", tensors=tensors, **content)


def torchscript():
    path = fresh("torchscript") / "scripted.pt"
    torch.jit.script(Scripted()).save(path)
    loaded = torch.jit.load(path)
    expect(path, "A scripted module: parameters, a buffer, and tensors in a typed list and a typed dict.",
           entries({**loaded.state_dict(), "shifts": loaded.shifts, "table": loaded.table}, ""),
           "torch.jit.save", "torch.jit.load", metadata={"steps": 7})

    path = fresh("torchscript-frozen") / "frozen.pt"
    torch.jit.freeze(torch.jit.script(Scripted().eval())).save(path)
    constants = torch.jit.load(path).code_with_constants[1].const_mapping
    expect(path, "A frozen module, whose weights have become the constants of its code.", entries({"CONSTANTS": constants}, ""),
           "torch.jit.save", "torch.jit.load")


def undecoded():
    dense = torch.randn(4, 6).relu()
    listed = {
        "nibbles": (torch.quantize_per_tensor(dense, 0.1, 3, torch.quint4x2), "quint4x2"),
        "meta": (torch.empty(5, 7, device="meta"), "meta float32"), "complex32": (torch.zeros(3, dtype=torch.complex32), "complex32"),
        "negated_integers": (torch.arange(3)._neg_view(), "int64"),
    }
    path = fresh("undecoded") / "model.pt"
    torch.save({"before": dense, **{name: tensor for name, (tensor, _) in listed.items()}, "after": torch.randn(3)}, path)
    loaded = torch.load(path, weights_only=False)
    bare = [{"name": name, "dtype": kind, "shape": list(loaded.pop(name).shape)} for name, (_, kind) in listed.items()]
    expect(path, "4-bit and meta tensors are listed without values, and the others are read.", bare + entries(loaded, ""))


def flags():
    base = torch.randn(3, 4, dtype=torch.complex64)
    path = fresh("conj-neg") / "flags.pt"
    torch.save({"base": base, "conj": base.conj(), "adjoint": base.mH, "neg": base._neg_view(), "both": base.conj()._neg_view(),
                "wide": torch.randn(2, dtype=torch.complex128).conj(), "imag": torch.randn(5, dtype=torch.complex64).conj().imag,
                "half": torch.randn(4).half()._neg_view()}, path)
    resolved = {name: tensor.resolve_conj().resolve_neg() for name, tensor in torch.load(path).items()}
    expect(path, "Lazily conjugated and negated views: the stored bytes are not the values.", entries(resolved, ""))


def shards():
    folder = fresh("sharded")
    state = nn.Sequential(nn.Linear(4, 5), nn.Linear(5, 6), nn.Linear(6, 2)).state_dict()
    files = {name: f"pytorch_model-{int(name[0]) + 1:05}-of-00003.bin" for name in state}
    loaded = {}
    for file in sorted(set(files.values())):
        torch.save({name: tensor for name, tensor in state.items() if files[name] == file}, folder / file)
        loaded |= torch.load(folder / file)
    index = folder / "pytorch_model.bin.index.json"
    index.write_text(json.dumps({"metadata": {"total_size": sum(tensor.nbytes for tensor in state.values())}, "weight_map": files}, indent=2))
    expect(index, "Three shards and an index, laid out as Hugging Face does.", entries(loaded, ""), open=["."])


def containers():
    base = torch.randn(30, 20)
    state = {"base": base, "columns": base[:, 3:6], "half": torch.randn(7).half(), "long": torch.arange(5) * 2**40,
             "complex": torch.randn(3, dtype=torch.complex64), "bytes": torch.arange(4, dtype=torch.uint8)}

    path = fresh("deflated") / "model.pt"
    with tempfile.TemporaryDirectory() as scratch:
        torch.save(state, Path(scratch, "model.pt"))
        with zipfile.ZipFile(Path(scratch, "model.pt")) as plain, zipfile.ZipFile(path, "w") as packed:
            for name in sorted(plain.namelist(), reverse=True):
                packed.writestr(zipfile.ZipInfo(name), plain.read(name), zipfile.ZIP_DEFLATED)
    expect(path, "Repacked with deflate, with its members in another order.", entries(torch.load(path), ""), "torch.save, then zipfile")

    path = fresh("big-endian") / "model.pt"
    swapped = {name: torch.from_numpy(tensor.numpy().byteswap()) for name, tensor in state.items() if name != "columns"}
    with mock.patch.object(sys, "byteorder", "big"):
        torch.save({**swapped, "columns": swapped["base"][:, 3:6]}, path)
    loaded = torch.load(path)
    assert all(torch.equal(loaded[name], tensor) for name, tensor in state.items())
    expect(path, "As a big-endian machine writes it.", entries(loaded, ""), "torch.save of swapped bytes, with sys.byteorder set to big")

    saved("part-first", "A part of a storage comes before the tensor that fills it.", "model.pt", {"part": base[0], "whole": base})

    torch.serialization.set_crc32_options(False)
    saved("no-crc", "Saved with set_crc32_options(False), so that every CRC is 0.", "model.pt", state)
    torch.serialization.set_crc32_options(True)


def protocols():
    arrays = {"row_major": np.arange(6, dtype=np.float32).reshape(2, 3) / 4, "column_major": np.asfortranarray(np.arange(6).reshape(2, 3)),
              "big_endian": np.array([1, -2], dtype=">i2"), "mask": np.array([True, False]), "score": np.float64(0.75)}
    value = {"weight": torch.randn(2, 3), "pair": Pair(torch.randn(2), 5), "subclass": torch.randn(3).as_subclass(Tagged), **arrays,
             "wide": np.array([2**63 - 1]), "buffer": bytearray(b"abc"), "args": argparse.Namespace(name="é€😀", seed=-(2**70))}
    metadata = {name: array.tolist() for name, array in arrays.items()}
    metadata |= {"wide": [str(2**63 - 1)], "pair.1": 5, "args.name": "é€😀", "args.seed": str(-(2**70))}
    saved("protocol-5", "Pickle protocol 5, with NumPy arrays, a named tuple and a subclass of Tensor.", "model.pt", value,
          protocol=5, metadata=metadata)
    saved("numpy-protocol-2", "The same at protocol 2, where bytes are spelled as text.", "model.pt", value, metadata=metadata)
    saved("legacy-protocol-1", "The same in the legacy container, at protocol 1.", "model.pt", value, legacy=True, protocol=1, metadata=metadata)
    saved("legacy-whole-module", "A whole module in the legacy container, which stores the source of each class.", "model.pt",
          Scripted(), legacy=True)


def numpy_kinds():
    cube = np.arange(24, dtype=np.float32).reshape(2, 3, 4) - 7.5
    arrays = {"transposed": cube.transpose(2, 0, 1), "bfloat16": cube.astype(ml_dtypes.bfloat16), "complex": (cube * (1 + 2j)).astype(">c8"),
              "classes": np.array(["cat", "é€😀", ""]), "codes": np.array([b"ab", b"\xff"]), "empty": np.zeros((0, 3))}
    arrays["again"] = arrays["transposed"]
    objects = np.empty((2, 1), object)
    objects[:, 0] = [cube[0, 0], {"scale": torch.ones(2)}]
    for protocol in 2, 5:
        path = fresh(f"numpy-kinds-{protocol}") / "model.pt"
        torch.save({**arrays, "objects": objects}, path, pickle_protocol=protocol)
        loaded = torch.load(path, weights_only=False)
        loaded["objects"] = loaded["objects"].tolist()
        expect(path, f"NumPy arrays of other types and orders, and inside an array of objects, at protocol {protocol}.", entries(loaded, ""), "torch.save")


def nameless_values():
    weight = torch.randn(2, 2)
    weight.main_grad, weight.history = torch.randn(2, 2), np.arange(3.0)
    saved("nameless-values", "A bare storage, and a tensor and an array that are attributes of a tensor.", "model.pt",
          {"weight": weight, "storage": torch.randn(4).untyped_storage()}, warns=["to which no name leads"])


def optimizer_keys():
    model = nn.Linear(3, 2)
    optimizer = torch.optim.Adagrad(model.parameters())
    model(torch.randn(4, 3)).square().sum().backward()
    optimizer.step()
    state = optimizer.state_dict()
    # Slots as another library might name them.
    state["state"] = {index: {"h": slots["sum"]} for index, slots in state["state"].items()}
    hashes = lambda value: [entry["sha256"] for entry in entries(value, "")]
    saved("optimizer-any-key", "Only its dict's shape says that optim0 is an optimizer.", "model.pt", {"opt": model.state_dict(), "optim0": state},
          keepsWithoutOptimizer=hashes(model.state_dict()), dropsAsOptimizer=hashes(state))


def past_4_gib():
    """Keeps only the runs of bytes that are not zero. The file itself takes 4.3 GB of disk for a moment."""
    large = torch.from_numpy(np.zeros(2**30 + 2**20, dtype=np.float32))
    large[:2], large[-2:] = torch.tensor([1.5, -2.5]), torch.tensor([3.5, -4.5])
    state = {"large": large, "tail": large[-3:], "after": torch.arange(1, 5)}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "large.pt")
        torch.save(state, path)
        runs = []
        with path.open("rb") as file:
            while block := file.read(2**24):
                if np.frombuffer(block, dtype=np.uint8).any():
                    start = file.tell() - len(block)
                    runs += [[start + run.start(), base64.b64encode(run[0]).decode()] for run in re.finditer(rb"[^\0]+(\0{1,64}[^\0]+)*", block)]
        loaded = torch.load(path, mmap=True)
        tensors = [{"name": name, "shape": list(tensor.shape), "first": tensor[:3].tolist(), "last": tensor[-3:].tolist()}
                   for name, tensor in loaded.items()]
        content = {"origin": f"PyTorch {VERSION} torch.save", "size": path.stat().st_size, "runs": runs, "tensors": tensors}
    (Path(__file__).parent.parent / "pytorch-past-4-gib" / "runs.json").write_text(json.dumps(content) + "\n")


if __name__ == "__main__":
    for make in (torchscript, undecoded, flags, shards, containers, protocols, numpy_kinds, nameless_values, optimizer_keys, past_4_gib):
        torch.manual_seed(0)
        # Those files also record where the source was.
        with mock.patch("inspect.getsourcefile", return_value=Path(__file__).name):
            make()
