"""Reads files with safetensors, NumPy and PyTorch, and describes the tensors as expected.json does."""

import json
from pathlib import Path

import describe
import ml_dtypes
import numpy as np
import safetensors.torch
import torch
import torch.distributed.checkpoint as dcp
from serve import serve


def described(state):
    def as_array(tensor):
        name = str(tensor.dtype).removeprefix("torch.")
        dense = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach())
        raw = dense.reshape(-1).view(torch.uint8).numpy() if dense.numel() else b""
        return np.frombuffer(raw, getattr(ml_dtypes, name, name)).reshape(tensor.shape)

    return [describe.tensor(name, as_array(tensor)) for name, tensor in state.items()]


def load_safetensors(path):
    return described(safetensors.torch.load_file(path))


def load_shards(index):
    shards = json.loads(Path(index).read_text())["weight_map"]
    opened = {shard: safetensors.safe_open(Path(index).with_name(shard), "pt") for shard in set(shards.values())}
    return described({name: opened[shard].get_tensor(name) for name, shard in shards.items()})


def load_numpy(path):
    loaded = np.load(path)
    arrays = {Path(path).stem: loaded} if isinstance(loaded, np.ndarray) else loaded
    return [describe.tensor(name, array) for name, array in arrays.items()]


def load_torch(path, mmap=False):
    return described(torch.load(path, weights_only=True, mmap=mmap))


def load_distributed(folder):
    items = dcp.FileSystemReader(folder).read_metadata().state_dict_metadata
    state = {
        name: torch.empty(item.size, dtype=item.properties.dtype)
        for name, item in items.items()
        if isinstance(item, dcp.TensorStorageMetadata)
    }
    dcp.load(state, checkpoint_id=folder, no_dist=True)
    return described(state)


if __name__ == "__main__":
    serve(load_safetensors, load_shards, load_numpy, load_torch, load_distributed)
