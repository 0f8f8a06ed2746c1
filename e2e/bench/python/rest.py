"""Inputs in every format but TensorFlow's, and the NumPy, PyTorch and gguf baselines."""

import functools
import argparse
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BINS, SIDE, made_once, numpy_figures, seconds, serve, weights

import gguf
import ml_dtypes
import numpy as np
import torch
import torch.distributed.checkpoint as dcp
from safetensors import safe_open
from torch.distributed.checkpoint.metadata import ChunkStorageMetadata, MetadataIndex, TensorProperties
from torch.distributed.checkpoint.planner import TensorWriteData, WriteItem, WriteItemType

from llama_folder import llama_folder
from quantized import SCHEMES, dequantized, recipe

SCRATCH = tempfile.TemporaryDirectory()
CODES = {"float32": "F32", "bfloat16": "BF16"}


def write_header(file, names, shape, dtype, flat=False):
    """`flat` makes vectors of all but the first."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    header = json.dumps({name: {"dtype": CODES[np.dtype(dtype).name], "shape": [int(np.prod(shape))] if flat and i else shape,
                                "data_offsets": [i * size, (i + 1) * size]}
                         for i, name in enumerate(names)}).encode()
    header += b" " * (-len(header) % 8)
    file.write(struct.pack("<Q", len(header)) + header)
    return file.tell() + len(names) * size


def safetensors(count=64, shape=(SIDE, SIDE), dtype=np.float32, change=lambda array: array, flat=False):
    """Streamed, since the library would hold all 10 GiB."""
    def make(folder):
        with open(folder / "model.safetensors", "wb") as file:
            write_header(file, [f"layers.{number}.weight" for number in range(count)], shape, dtype, flat)
            for _, array in weights(count, shape):
                file.write(change(array).astype(dtype, copy=False).tobytes())
    return make


def half_nan(array):
    return np.where(np.random.default_rng(1).random(array.shape, np.float32) < 0.5, np.float32("nan"), array)


def sparse(size):
    def make(folder):
        with open(folder / "model.safetensors", "wb") as file:
            names = [f"layers.{number}.weight" for number in range(1000)]
            file.truncate(write_header(file, names, (size // 1000 // 4096, 1024), np.float32))
    return make


def shards(count):
    def make(folder):
        places = {}
        for number, (name, array) in enumerate(weights(count, (256, 256))):
            places[name] = f"model-{number + 1:05}-of-{count:05}.safetensors"
            with open(folder / places[name], "wb") as file:
                write_header(file, [name], array.shape, array.dtype)
                file.write(array.tobytes())
        (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": places}))
    return make


def experts(folder):
    """As many tensors and shards as DeepSeek-V3, and names like its own. The files are sparse."""
    names = [f"model.layers.{layer}.mlp.experts.{expert}.{part}_proj.weight"
             for layer in range(120) for expert in range(256) for part in ("gate", "up", "down")][:92_000]
    places = {}
    for number, own in enumerate(np.array_split(names, 163), 1):
        shard = f"model-{number:05}-of-000163.safetensors"
        places |= dict.fromkeys(own.tolist(), shard)
        with open(folder / shard, "wb") as file:
            file.truncate(write_header(file, own.tolist(), (2048, 2048), ml_dtypes.bfloat16))
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": places}, indent=2))


def too_many(folder):
    with open(folder / "model.safetensors", "wb") as file:
        write_header(file, [f"t{number}" for number in range(2_000_001)], (0,), np.float32)


def lamp(folder):
    tensors = []
    with open(folder / "model.data", "wb") as blob:
        for _, array in weights():
            tensors.append({"dims": array.shape, "dataType": 6, "byteOffset": blob.tell(), "byteLength": array.nbytes})
            blob.write(array.tobytes())
        descriptor = {"tensors": tensors, "location": "model.data", "byteOffset": 0, "byteLength": blob.tell()}
    (folder / "model").write_text(json.dumps(descriptor))


def state_dict():
    return {name: torch.from_numpy(array) for name, array in weights()}


def quantized(kind, scale_bytes):
    """The package cannot quantize to q4_k, so blocks are random bytes under plausible scales. 2^28 values."""
    def make(folder):
        rng = np.random.default_rng(0)
        values, size = gguf.GGML_QUANT_SIZES[kind]
        writer = gguf.GGUFWriter(folder / "model.gguf", "llama")
        for number in range(64):
            blocks = rng.integers(256, size=(SIDE * SIDE // values, size), dtype=np.uint8)
            blocks[:, :scale_bytes] = rng.uniform(1e-4, 2e-4, (len(blocks), scale_bytes // 2)).astype(np.float16).view(np.uint8)
            writer.add_tensor(f"blk.{number}.weight", blocks.reshape(SIDE, -1), raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
    return make


def records(count, size):
    def make(folder):
        rows = np.random.default_rng(0).integers(2**31, size=(100_000, 2 + size // 4), dtype=np.uint32)
        rows[:, :2] = 0xCED7230A, size
        with open(folder / "data.rec", "wb") as file:
            for _ in range(count // len(rows)):
                file.write(rows.tobytes())
    return make


def run(steps, tensors, shape):
    """Trainer's layout. Each step's weights are a little larger than the last's."""
    def make(folder):
        for step in range(1, steps + 1):
            own = folder / f"checkpoint-{100 * step}"
            own.mkdir()
            safetensors(tensors, shape, change=lambda array: array * np.float32(1 + step / 1000))(own)
            for part in ("optimizer.pt", "scheduler.pt", "rng_state.pth"):
                torch.save({"step": torch.tensor(step)}, own / part)
            (own / "trainer_state.json").write_text(json.dumps({"log_history": [{"step": 100 * step, "loss": 1 / step}]}))
    return make


class ColumnShards(torch.Tensor):
    """DCP asks a tensor with these methods for its chunks, which spares starting thousands of ranks."""

    @staticmethod
    def __new__(cls, matrix, count):
        self = torch.Tensor._make_subclass(cls, matrix)
        self.matrix, self.width = matrix, matrix.shape[1] // count
        return self

    def __create_write_items__(self, name, _):
        properties = TensorProperties.create_from_tensor(self.matrix)
        size = torch.Size((self.matrix.shape[0], self.width))
        starts = [torch.Size((0, left)) for left in range(0, self.matrix.shape[1], self.width)]
        return [WriteItem(MetadataIndex(name, start), WriteItemType.SHARD,
                          tensor_data=TensorWriteData(ChunkStorageMetadata(start, size), properties, self.matrix.shape))
                for start in starts]

    def __get_tensor_shard__(self, index):
        return self.matrix[:, index.offset[1]:index.offset[1] + self.width].contiguous()


def megatron_ranks(folder):
    """A Llama of 2 GB in two tensor-parallel ranks of Megatron's older format."""
    hidden, inner, layers, vocabulary = 2048, 8192, 14, 32000
    args = argparse.Namespace(
        num_layers=layers, hidden_size=hidden, ffn_hidden_size=inner, num_attention_heads=32, kv_channels=64, swiglu=True,
        group_query_attention=True, num_query_groups=8, norm_epsilon=1e-5, rotary_base=10000, vocab_size=vocabulary,
        untie_embeddings_and_output_weights=True, tensor_model_parallel_size=2, max_position_embeddings=2048)
    in_layer = {"self_attention.linear_qkv.weight": (1536, hidden), "self_attention.linear_proj.weight": (hidden, hidden // 2),
                "mlp.linear_fc1.weight": (inner, hidden), "mlp.linear_fc2.weight": (hidden, inner // 2),
                "input_layernorm.weight": (hidden,), "pre_mlp_layernorm.weight": (hidden,)}
    shapes = {"embedding.word_embeddings.weight": (vocabulary // 2, hidden), "output_layer.weight": (vocabulary // 2, hidden),
              "decoder.final_layernorm.weight": (hidden,)}
    shapes |= {f"decoder.layers.{layer}.{name}": shape for layer in range(layers) for name, shape in in_layer.items()}
    for rank in range(2):
        model = {name: (torch.randn(shape) / 50 if len(shape) > 1 else torch.ones(shape)).bfloat16() for name, shape in shapes.items()}
        (folder / f"mp_rank_0{rank}").mkdir()
        torch.save({"args": args, "model": model}, folder / f"mp_rank_0{rank}" / "model_optim_rng.pt")


def one_weight(shape):
    return next(weights(1, shape))[1]


def dcp_columns(count):
    """One matrix in column slices of 40 kB, as a job with that many shards saves it."""
    def make(folder):
        matrix = torch.from_numpy(one_weight((2500, 4 * count)))
        dcp.save({"w": ColumnShards(matrix, count)}, checkpoint_id=folder, no_dist=True)
    return make


RECIPES = {
    "transposed-67-mb": lambda folder: torch.save({"w": torch.from_numpy(one_weight((4096, 4096))).T}, folder / "model.pt"),
    "transposed-671-mb": lambda folder: torch.save({"w": torch.from_numpy(one_weight((16384, 10240))).T}, folder / "model.pt"),
    "fortran-107-mb": lambda folder: np.savez_compressed(folder / "model.npz", w=one_weight((5120, 5120)).T),
    "fortran-1-gb": lambda folder: np.savez_compressed(folder / "model.npz", w=one_weight((16384, 16384)).T),
    "dcp-columns-1000": dcp_columns(1000),
    "dcp-columns-10000": dcp_columns(10_000),
    "run-20": run(20, 8, (SIDE, SIDE)),
    "run-200": run(200, 8, (16, 16)),
    "float32": safetensors(),
    "float32-later": safetensors(change=lambda array: array + np.roll(array, 1) / 100),
    "float32-2-gib": safetensors(128),
    "float32-2-gib-later": safetensors(128, change=lambda array: array + np.roll(array, 1) / 100),
    "float32-4-gib": safetensors(256),
    "float32-10-gib": safetensors(640),
    "bfloat16": safetensors(128, dtype=ml_dtypes.bfloat16),
    "bfloat16-2-gib": safetensors(256, dtype=ml_dtypes.bfloat16),
    "bfloat16-2-gib-later": safetensors(256, dtype=ml_dtypes.bfloat16, change=lambda array: array + np.roll(array, 1) / 100),
    "megatron-2-gb": megatron_ranks,
    "bfloat16-4-gib": safetensors(512, dtype=ml_dtypes.bfloat16),
    "float32-flat": safetensors(flat=True),
    "bfloat16-flat": safetensors(128, dtype=ml_dtypes.bfloat16, flat=True),
    "half-nan": safetensors(change=half_nan),
    "one-tensor": safetensors(1, (8 * SIDE, 8 * SIDE)),
    "tensors-10000": safetensors(10_000, (256,)),
    "tensors-100000": safetensors(100_000, (256,)),
    "files-100": shards(100),
    "files-1000": shards(1000),
    "sparse-1-gib": sparse(2**30),
    "sparse-200-gb": sparse(200 * 10**9),
    "sparse-163-shards": experts,
    "too-many-tensors": too_many,
    "lamp": lamp,
    "llama-2-gb": llama_folder(12),
    "pytorch": lambda folder: torch.save(state_dict(), folder / "model.pt"),
    "transposed": lambda folder: torch.save({name: value.T for name, value in state_dict().items()}, folder / "model.pt"),
    "dcp": lambda folder: dcp.save(state_dict(), checkpoint_id=folder, no_dist=True),
    "q4_k": quantized(gguf.GGMLQuantizationType.Q4_K, 4),
    "q8_0": quantized(gguf.GGMLQuantizationType.Q8_0, 2),
    **{scheme: recipe(scheme) for scheme in SCHEMES},
    "records-1-kb": records(1_000_000, 1000),
    "records-100-bytes": records(10_000_000, 100),
}


def make(name, root):
    return made_once(RECIPES, name, root)


def torch_figures(tensor):
    values = tensor.float()
    low, high = values.aminmax()
    return values.isnan().sum(), low, high, values.mean(), values.std(), values.histc(BINS, low.item(), high.item())


def scan_safetensors(path, framework):
    figures = numpy_figures if framework == "numpy" else torch_figures

    def work():
        with safe_open(path, framework) as file:
            for name in file.keys():
                figures(file.get_tensor(name))
    return seconds(work)


def diff_safetensors(first, second, with_figures):
    """The command's `diff` also has each side's figures, from which it tells what is wrong with either."""
    def work():
        with safe_open(first, "numpy") as left, safe_open(second, "numpy") as right:
            for name in left.keys():
                a, b = left.get_tensor(name), right.get_tensor(name)
                if with_figures:
                    numpy_figures(a), numpy_figures(b)
                a, b = a.ravel().astype(np.float64), b.ravel().astype(np.float64)
                change = b - a
                np.abs(change).max(), change @ change, a @ a, b @ b, a @ b
    return seconds(work)


CONVERT = """
import resource, sys, time, torch
from safetensors.torch import load_file, save_file
start = time.perf_counter()
save_file({name: value.to(torch.bfloat16) for name, value in load_file(sys.argv[1]).items()}, sys.argv[2])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)
"""


def convert_with_torch(source, target):
    """Its seconds and its peak in MB, in a process of its own."""
    return [float(word) for word in subprocess.check_output([sys.executable, "-c", CONVERT, source, target]).split()]


def scan_quantized(path, scheme):
    def work():
        with safe_open(path, "torch") as file:
            for weight in dequantized(file, scheme):
                torch_figures(weight)
    return seconds(work)


def list_shapes(paths):
    def work():
        for path in paths:
            with safe_open(path, "numpy") as file:
                for name in file.keys():
                    file.get_slice(name).get_shape()
    return seconds(work)


@functools.cache
def record_reader():
    prefix, source = Path(sys.prefix), Path(__file__).parents[1] / "bare/read_records.cc"
    binary = Path(SCRATCH.name, "read_records")
    subprocess.run(["c++", "-O2", "-std=c++17", "-I", prefix / "include", source, prefix / "lib/libdmlc.a", "-pthread",
                    "-o", binary], check=True)
    return binary


def read_records(path):
    command = [record_reader(), path]
    return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def scan_gguf(path):
    def work():
        for tensor in gguf.GGUFReader(path).tensors:
            numpy_figures(gguf.dequantize(tensor.data, tensor.tensor_type))
    return seconds(work)


if __name__ == "__main__":
    serve(make, scan_safetensors, diff_safetensors, convert_with_torch, scan_quantized, list_shapes, read_records, scan_gguf)
