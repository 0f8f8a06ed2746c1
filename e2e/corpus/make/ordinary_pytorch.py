"""Makes the everyday cases that PyTorch writes. Needs torch, safetensors, numpy and ml_dtypes, on Linux (see pytorch_cases.py).

Every pickle that is loaded here was written a few lines earlier, so it is safe to run.
"""

import io
import json
import os
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch import nn
from torch.distributed.tensor import DTensor, Replicate, Shard, distribute_tensor, init_device_mesh
from torch.distributed.tensor._utils import compute_local_shape_and_global_offset

import describe
from ordinary_common import MADE, expect, fresh, normal, numpy_scalars, optimizer_keys, random_for, tar_bytes, walk, zip_bytes
from pytorch_cases import VERSION, on_ranks, to_numpy, trained_convnet

SAVE, LOAD = f"PyTorch {VERSION} torch.save", f"torch.load {VERSION}"
SCHEMES = {torch.per_tensor_affine: "torch-per-tensor", torch.per_channel_affine: "torch-per-channel",
           torch.per_channel_affine_float_qparams: "torch-per-channel"}


def entry(name, value):
    if isinstance(value, np.ndarray):
        return describe.tensor(name, value)
    if value.is_quantized:
        return describe.tensor(name, value.int_repr().numpy(), str(value.dtype).removeprefix("torch."))
    return describe.tensor(name, to_numpy(value.to_dense()))


def entries(value):
    return [entry(name, leaf) for name, leaf in walk(value, leaf=(torch.Tensor, np.ndarray))]


def weights(value):
    found = []
    for name, tensor in walk(value, leaf=torch.Tensor):
        if tensor.is_quantized:
            real = describe.tensor(name, tensor.dequantize().numpy())
            found.append({"name": name, "scheme": SCHEMES[tensor.qscheme()], "shape": real["shape"], "parts": [name],
                          "stats": real["stats"], "sha256": real["sha256"]})
    return found


def to_bytes(value, **options):
    stream = io.BytesIO()
    torch.save(value, stream, **options)
    return stream.getvalue()


def load(data):
    return torch.load(io.BytesIO(data), weights_only=False)


def saved(case, about, file, value, *, legacy=False, protocol=2, is_state=None, note="", root=MADE, **content):
    path = fresh(case, root) / file
    torch.save(value, path, pickle_protocol=protocol, _use_new_zipfile_serialization=not legacy)
    loaded = load(path.read_bytes())
    tensors = entries(loaded)
    if numpy_scalars(loaded):
        content["metadata"] = numpy_scalars(loaded)
    if weights(loaded):
        content.update(exhaustive=False, weights=weights(loaded))
    if is_state:
        content.update(optimizer_keys(tensors, is_state))
    expect(path.parent, about, SAVE + note, LOAD, "pytorch", tensors, **content)


def train(model, *shape, steps=3, optimizer=None):
    optimizer = optimizer or torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(steps):
        output = model(torch.randn(*shape))
        nn.functional.mse_loss(output, torch.randn_like(output)).backward()
        optimizer.step()
        optimizer.zero_grad()
    return optimizer


def mlp(*widths):
    return nn.Sequential(*(layer for a, b in zip(widths, widths[1:]) for layer in (nn.Linear(a, b), nn.Tanh())))


# What torch.save can hold


def numpy_inside():
    rng = random_for("numpy-inside")
    value = {"model": mlp(4, 6, 2).state_dict(),
             "normalizer": {"mean": normal(rng, 4, dtype="float64"), "cov": np.asfortranarray(normal(rng, 4, 3))},
             "anchors": [np.arange(12, dtype="int32").reshape(3, 2, 2), np.array(0.5, "float32")],
             "best_map": np.float64(0.625), "best_loss": np.float32(0.25), "epoch": np.int64(17), "improved": np.bool_(True)}
    saved("pytorch-numpy-inside", "NumPy arrays beside the tensors: their bytes are in data.pkl. NumPy scalars are metadata.", "best.pt", value)
    saved("pytorch-legacy-numpy-inside", "The same in the legacy container.", "best.pth", value, legacy=True)


# One file for each rank


def gathered(folder, state):
    """Called on every rank with what that rank read back. Rank 0 leaves the whole tensors' entries in the folder."""
    tensors = []
    for name, tensor in state.items():
        boxes = [None] * dist.get_world_size()
        if isinstance(tensor, DTensor):
            size, start = compute_local_shape_and_global_offset(tensor.shape, tensor.device_mesh, tensor.placements)
            dist.all_gather_object(boxes, (tuple(start), tuple(size)))
            tensor = tensor.full_tensor()
        tensors.append(describe.tensor(name, to_numpy(tensor), slices=sorted({box for box in boxes if box and all(box[1])})))
    if dist.get_rank() == 0:
        (folder / "expected.json").write_text(json.dumps(tensors))


def emptied(state):
    return {name: torch.zeros_like(tensor) for name, tensor in state.items()}


def save_without_collectives(folder, state):
    os.chdir(folder)  # the metadata records the path it was given
    dcp.save(state, storage_writer=dcp.FileSystemWriter(".", sync_files=False), use_collectives=False)
    dist.barrier()
    loaded = emptied(state)
    dcp.load(loaded, checkpoint_id=".")
    assert all(torch.equal(loaded[name], state[name]) for name in state)
    gathered(folder, loaded)


def save_as_safetensors(folder, state, **options):
    dcp.save(state, storage_writer=dcp.HuggingFaceStorageWriter(str(folder), save_distributed=True, **options))
    dist.barrier()
    loaded = emptied(state)
    dcp.load(loaded, storage_reader=dcp.HuggingFaceStorageReader(str(folder)))
    assert all(torch.equal(loaded[name], state[name]) for name in state)
    gathered(folder, loaded)


def two_rank_state():
    mesh = init_device_mesh("cpu", (2,), mesh_dim_names=("fsdp",))
    return {"model.embed_tokens.weight": distribute_tensor(torch.randn(11, 8), mesh, [Shard(0)]),
            "model.layers.0.mlp.up_proj.weight": distribute_tensor(torch.randn(12, 8).bfloat16(), mesh, [Shard(0)]),
            "model.layers.0.mlp.down_proj.weight": distribute_tensor(torch.randn(8, 12), mesh, [Shard(1)]),
            "model.norm.weight": distribute_tensor(torch.randn(8), mesh, [Replicate()]), "model.rotary.inv_freq": torch.rand(4)}


def ranked(case, about, world_size, work, how, oracle, format, root=MADE):
    folder = fresh(case, root)
    on_ranks(world_size, work, folder)
    expect(folder, about, f"PyTorch {VERSION} {how}, {world_size} gloo processes", f"{oracle} {VERSION} on each rank, then full_tensor()",
           format, json.loads((folder / "expected.json").read_text()), open=["."])


def save_each_rank(folder, state):
    path = folder / f"model_world_size_{dist.get_world_size()}_rank_{dist.get_rank()}.pt"
    torch.save(state, path)
    gathered(folder, torch.load(path, weights_only=False))


def sharded():
    ranked("pytorch-dtensor-ranks", "Each rank saved its own DTensors with torch.save, as verl does. They are one checkpoint.", 2,
           lambda folder: save_each_rank(folder, two_rank_state()), "torch.save", "torch.load", "pytorch")
    ranked("pytorch-dcp-rank-metadata", "Saved with use_collectives=False: no .metadata, but one __N.metadata for each rank.", 2,
           lambda folder: save_without_collectives(folder, two_rank_state()), "torch.distributed.checkpoint.save",
           "torch.distributed.checkpoint.load", "pytorch-dcp")
    ranked("safetensors-dcp-shards", "Each file holds one rank's pieces under the whole tensors' names; DCP_SHARDING_INFO places them.", 2,
           lambda folder: save_as_safetensors(folder, two_rank_state()), "HuggingFaceStorageWriter(save_distributed=True)",
           "HuggingFaceStorageReader", "safetensors")


# Optimizer state and health


class Residual(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, x):
        return torch.relu(self.bn1(self.conv1(x)) + self.downsample(x))


def optimizer_names():
    decoder = nn.ModuleDict({"decoder": nn.ModuleDict({"layers": mlp(8, 8, 8)})})
    model = nn.ModuleDict({"opt": nn.ModuleDict({"model": decoder}), "projection": nn.Linear(8, 4)})
    optimizer = train(nn.Sequential(decoder.decoder.layers, model.projection), 5, 8)
    saved("pytorch-opt-submodule", "The language model is an OPT and is kept under `opt`. Only what lies under `optimizer` is optimizer state.",
          "checkpoint.pt", {"model": model.state_dict(), "optimizer": optimizer.state_dict()}, is_state=lambda name: name.startswith("optimizer."))


def optimizer_in_dcp():
    model = mlp(4, 3)
    state = train(model, 5, 4).state_dict()
    # Slots as another library might name them.
    state["state"] = {index: {"m": slots["exp_avg"], "v": slots["exp_avg_sq"]} for index, slots in state["state"].items()}
    value, folder = {"opt": model.state_dict(), "optim0": state}, fresh("pytorch-dcp-optimizer")
    os.chdir(folder)
    dcp.save(value, checkpoint_id=".")
    dcp.load(value, checkpoint_id=".")
    tensors = entries(value)
    expect(folder, "Only the param_groups beside it say that optim0.state is an optimizer's.", f"PyTorch {VERSION} torch.distributed.checkpoint.save",
           f"torch.distributed.checkpoint.load {VERSION}", "pytorch-dcp", tensors, open=["."], **optimizer_keys(tensors, lambda name: name.startswith("optim0.")))


def health():
    model = mlp(8, 16, 4)
    optimizer = train(model, 6, 8)
    callbacks = {"EarlyStopping{'monitor': 'val_loss', 'mode': 'min'}": {"wait_count": 0, "best_score": torch.tensor(torch.inf), "patience": 3},
                 "ModelCheckpoint{'monitor': 'val_acc', 'mode': 'max'}": {"best_model_score": None, "kth_value": torch.tensor(-torch.inf)}}
    saved("pytorch-lightning-callbacks", "A healthy model. Callbacks that have seen no score yet hold Inf and -Inf.", "last.ckpt",
          {"epoch": 0, "global_step": 3, "pytorch-lightning_version": "2.4.0", "state_dict": model.state_dict(), "callbacks": callbacks,
           "optimizer_states": [optimizer.state_dict()], "lr_schedulers": []}, note=", in Lightning's layout", findings=[])

    model = nn.ModuleDict({"layer1": Residual(3, 16), "spare1": nn.BatchNorm2d(16), "spare2": nn.BatchNorm2d(16)})
    train(model.layer1, 4, 3, 6, 6)
    assert torch.equal(model.layer1.bn1.bias, model.layer1.downsample[1].bias)
    saved("pytorch-batchnorm-twins", "A healthy model. Two BatchNorms are untrained, and two that are summed have learned the very same bias.",
          "resnet.pth", model.state_dict(), findings=[])

    state = {f"module.{name}": tensor.bfloat16() for name, tensor in mlp(8, 16, 16, 4).state_dict().items()}
    hollow = ["module.0.weight", "module.2.weight"]
    saved("pytorch-zero3-placeholders", "Saved under ZeRO-3 without gathering: the large weights have shape [0], so the model is not in the file.",
          "merged_model.pt", state | {name: torch.empty(0, dtype=torch.bfloat16) for name in hollow}, note=", as DeepSpeed leaves it",
          findings=[{"kind": "empty", "tensor": name} for name in hollow])


def quantized():
    scales, points = torch.rand(6, dtype=torch.float64) / 50 + 0.005, torch.randint(-5, 5, (6,))
    saved("pytorch-quantized", "Quantized tensors: per tensor in three types, and per channel on either axis.", "quantized.pt", {
        "signed": torch.quantize_per_tensor(torch.randn(6, 8), 0.03, -3, torch.qint8),
        "unsigned": torch.quantize_per_tensor(torch.randn(2, 3, 4), 0.02, 128, torch.quint8),
        "wide": torch.quantize_per_tensor(torch.randn(7), 1e-4, 0, torch.qint32),
        "rows": torch.quantize_per_channel(torch.randn(6, 5), scales, points, 0, torch.qint8),
        "columns": torch.quantize_per_channel(torch.randn(4, 6), scales, points + 120, 1, torch.quint8), "plain": torch.randn(3)})
    model = torch.ao.quantization.quantize_dynamic(mlp(8, 12, 4), {nn.Linear}, torch.qint8)
    saved("pytorch-quantized-dynamic", "quantize_dynamic's state_dict: each Linear keeps (weight, bias) as a tuple under _packed_params.",
          "model_int8.pt", model.state_dict())


def archived(case, about, file, data, member, origin, root=MADE, **content):
    path = fresh(case, root) / file
    path.write_bytes(data)
    inner = zipfile.ZipFile(path).read(member) if data[:2] == b"PK" else tarfile.open(path).extractfile(member).read()
    expect(path.parent, about, origin, LOAD + " of the unpacked member", "pytorch", entries(load(inner)), **content)


def exported(case, about, model, example, root=MADE):
    program = torch.export.export(model.eval(), (example,))
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)  # it holds local paths
    path = fresh(case, root) / "model.pt2"
    torch.export.save(program, path)
    loaded = torch.export.load(path)
    expect(path.parent, about, f"PyTorch {VERSION} torch.export.save", f"torch.export.load {VERSION}", "pytorch",
           entries({**loaded.state_dict, **loaded.constants}), exhaustive=False)


def unzipped(case, about, value, root=MADE):
    folder = fresh(case, root)
    with tempfile.TemporaryDirectory() as scratch:
        torch.save(value, Path(scratch, "model.pt"))
        zipfile.ZipFile(Path(scratch, "model.pt")).extractall(folder)
    members = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}
    expect(folder, about, SAVE + ", then unzipped", LOAD + " of the folder zipped again", "pytorch", entries(load(zip_bytes(members))), open=["."])


def archives():
    model, _, _ = trained_convnet()
    members = {".": None, "./model_config.yaml": b"sample_rate: 16000\n", "./model_weights.ckpt": to_bytes(model.state_dict()), "./vocab.txt": b"a\nb\n"}
    archived("archive-nemo-tar", "A .nemo file is a plain tar, here with PAX headers, around a torch.save zip.", "tiny.nemo", tar_bytes(members),
             "./model_weights.ckpt", SAVE + " and tarfile, in NeMo's layout")

    policy = nn.ModuleDict({"mlp_extractor": mlp(4, 8, 8), "action_net": nn.Linear(8, 2)})
    optimizer = train(nn.Sequential(*policy.values()), 5, 4)
    members = {"data": json.dumps({"n_envs": 1, "gamma": 0.99}), "pytorch_variables.pth": to_bytes({}), "policy.pth": to_bytes(policy.state_dict()),
               "policy.optimizer.pth": to_bytes(optimizer.state_dict()), "_stable_baselines3_version": "2.3.2"}
    archived("archive-sb3-zip", "A zip of three torch.save zips: an empty one, the policy, and its larger optimizer. The policy opens first.",
             "ppo_cartpole.zip", zip_bytes(members), "policy.pth", SAVE + " and zipfile, in Stable-Baselines3's layout")

    exported("archive-pt2", "torch.export's package: raw weights that a JSON file names and shapes.", model, torch.randn(1, 3, 8, 8))
    unzipped("archive-unzipped-pt", "A .pt file that was unpacked into a folder: data.pkl, and data/ with the storages.", model.state_dict())


def thinned(*shape):
    return torch.randn(*shape) * (torch.rand(*shape) < 0.3)


def sparse():
    repeated = torch.sparse_coo_tensor([[2, 0, 2, 1], [1, 3, 1, 0]], [1.5, -2.0, 0.25, 4.0], (3, 4))
    saved("pytorch-sparse", "COO and CSR tensors, expected as dense ones. One lists a cell twice, which adds up; one is empty.", "pruned.pt", {
        "coo": thinned(6, 9).to_sparse(), "coo_3d": thinned(3, 4, 5).double().to_sparse(), "uncoalesced": repeated,
        "csr": thinned(7, 5).to_sparse_csr(), "no_entries": torch.zeros(2, 3).to_sparse(), "dense": torch.randn(4)})


def sparse_layouts():
    def repeated(dtype):
        return torch.sparse_coo_tensor([[2, 0, 2, 2], [1, 3, 1, 1]], torch.tensor([100, 7, 100, 1.1]).to(dtype), (3, 4))

    blocks, batch = thinned(6, 8) + 0, torch.stack([torch.eye(4), torch.eye(4).flip(0) * 2, torch.eye(4).roll(2, 0) * 3])
    csr = blocks.to_sparse_csr()
    layouts = {
        "csc": blocks.to_sparse_csc(), "bsr": blocks.to_sparse_bsr((2, 4)), "bsc": blocks.to_sparse_bsc((3, 2)),
        "bsr_transposed": blocks.to_sparse_bsr((2, 4)).t(), "batch_csr": batch.to_sparse_csr(), "batch_bsc": batch.to_sparse_bsc((2, 2)),
        "hybrid_coo": (thinned(5, 3, 2) + 0).to_sparse(1), "hybrid_csr": (thinned(4, 3, 2) + 0).to_sparse_csr(dense_dim=1),
        "narrow_indices": torch.sparse_csr_tensor(csr.crow_indices().int(), csr.col_indices().int(), csr.values().half(), csr.shape),
        "strided": torch.sparse_coo_tensor(torch.tensor([[0, 1], [1, 0], [2, 2]]).t(), torch.randn(6)[::2], (3, 3)),
        "unsorted_bfloat16": blocks.bfloat16().to_sparse().t(), "parameter": nn.Parameter(blocks.to_sparse()),
        "scalar": torch.tensor(2.5).to_sparse(),
        **{f"repeated_{dtype}": repeated(dtype) for dtype in (torch.int8, torch.int16, torch.int32, torch.int64, torch.bool, torch.float64, torch.complex64)}}
    saved("pytorch-sparse-layouts", "Every sparse layout, with batches, dense axes, strided parts and sums in several types.", "sparse.pt", layouts)


def cut_short():
    model = mlp(8, 16, 16, 4)
    optimizer = train(model, 5, 8)
    whole = to_bytes({"net": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": 4})
    tensors, archive = entries(load(whole)), zipfile.ZipFile(io.BytesIO(whole))
    lost = next(index for index, tensor in enumerate(tensors) if tensor["name"] == "optimizer.state.2.exp_avg")
    folder = fresh("pytorch-cut-zip")
    (folder / "checkpoint.pt").write_bytes(whole[:archive.getinfo(f"archive/data/{lost}").header_offset + 500])
    for tensor in tensors[lost:]:
        del tensor["sha256"], tensor["stats"]
    expect(folder, "The disk filled up while saving: no central directory, but the pickle and all of the model are there.", SAVE + ", cut short",
           LOAD + ", before the cut", "pytorch", tensors, outcome="partial", mentions=["checkpoint.pt"])


if __name__ == "__main__":
    torch.set_num_threads(1)
    for make in sharded, numpy_inside, optimizer_names, optimizer_in_dcp, health, quantized, archives, sparse, sparse_layouts, cut_short:
        torch.manual_seed(0)
        make()
