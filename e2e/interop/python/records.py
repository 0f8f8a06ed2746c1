"""Reads and writes RecordIO with libdmlc, through the corpus's recordio_tool.cc."""

import functools
import hashlib
import io
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import describe
import numpy as np
import safetensors.numpy
import safetensors.torch
from arrays import described
from PIL import Image
from serve import serve

MAGIC = 0xCED7230A
SCRATCH = tempfile.TemporaryDirectory()


@functools.cache
def tool():
    compiler = shutil.which(os.environ.get("CXX", "c++"))
    if not compiler:
        raise RuntimeError("Linking with libdmlc needs a C++ compiler. Install g++, or name one in CXX.")
    prefix, binary = Path(sys.prefix), Path(SCRATCH.name, "recordio_tool")
    source = Path(describe.__file__).with_name("recordio_tool.cc")
    subprocess.run([compiler, "-std=c++17", "-I", prefix / "include", source, prefix / "lib/libdmlc.a", "-pthread",
                    "-o", binary], check=True)
    return binary


def payloads_of(path):
    output = io.BytesIO(subprocess.run([tool(), "read", path, "0"], check=True, stdout=subprocess.PIPE).stdout)
    return [output.read(struct.unpack("<3Q", head)[2]) for head in iter(lambda: output.read(24), b"")]


def rewrite(path):
    """What dmlc's reader finds in a file, and what its writer makes of that."""
    payloads, copy = payloads_of(path), Path(SCRATCH.name, "copy.rec")
    given = b"".join(struct.pack("<Q", len(payload)) + payload for payload in payloads)
    output = subprocess.run([tool(), "write", copy], input=given, check=True, stdout=subprocess.PIPE).stdout
    *offsets, except_counter = np.frombuffer(output, "<u8").tolist()
    return {
        "sha256": describe.sha256_of_items(payloads),
        "identical": copy.read_bytes() == Path(path).read_bytes(),
        "offsets": offsets,
        "exceptCounter": except_counter,
    }


def load_tensors(path):
    return [entry for payload in payloads_of(path) for entry in described(safetensors.torch.load(payload))]


def save_magics(path):
    """Tensors with the magic in them. The long one is more than the writer holds, and has it at chunk borders."""
    long = np.arange(3 * 2**20, dtype=np.uint32)
    long[[0, 1, -1]] = long[2**18 - 64 : 2**18 + 64] = long[::100_003] = MAGIC
    unaligned = np.frombuffer(b"x" + struct.pack("<I", MAGIC) * 2, np.uint8)
    arrays = {"long": long, "only": np.array(MAGIC, np.uint32), "unaligned": unaligned}
    safetensors.numpy.save_file(arrays, path)
    return [describe.tensor(name, array) for name, array in arrays.items()]


def picture(content):
    with Image.open(io.BytesIO(content)) as image:
        image.load()
        return {"format": image.format, "sha256": hashlib.sha256(content).hexdigest()}


def load_pictures(path):
    """As MXNet's `recordio.unpack` takes a record apart."""
    def unpack(payload):
        flag, label, number, _ = struct.unpack_from("<IfQQ", payload)
        return {"id": number, "label": label, **picture(payload[24 + 4 * flag :])}

    return [unpack(payload) for payload in payloads_of(path)]


def unzip_pictures(path, folder):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
        return [{"name": name, **picture(archive.read(name))} for name in archive.namelist() if name != "labels.csv"]


serve(rewrite, load_tensors, save_magics, load_pictures, unzip_pictures)
