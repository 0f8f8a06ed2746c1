"""Makes made/flax-*. Needs flax and optax."""

import shutil
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import flax.linen as nn
import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import optax
from flax import serialization
from flax.training.train_state import TrainState

import describe

MADE = Path(__file__).resolve().parent.parent / "made"
FLAX = f"flax {version('flax')}"


def fresh(case, root=MADE):
    folder = root / case
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def unreadable(entry):
    return {key: value for key, value in entry.items() if key not in ("sha256", "stats")}


class Tagger(nn.Module):
    kind: type = jnp.float32

    @nn.compact
    def __call__(self, tokens):
        x = nn.Embed(64, 32, param_dtype=self.kind, name="embed")(tokens)
        x = nn.LayerNorm(param_dtype=self.kind, name="norm")(x)
        x = nn.gelu(nn.DenseGeneral((4, 24), param_dtype=self.kind, name="up")(x))
        return nn.DenseGeneral(10, axis=(-2, -1), param_dtype=self.kind, name="head")(x)


def trained(steps=3, kind=jnp.float32, optimizer=None, seed=0):
    model, tokens = Tagger(kind), jnp.arange(48)
    state = TrainState.create(apply_fn=model.apply, params=model.init(jax.random.key(seed), tokens)["params"],
                              tx=optimizer or optax.adam(1e-2))

    def loss(params):
        return optax.softmax_cross_entropy_with_integer_labels(model.apply({"params": params}, tokens), tokens % 10).mean()

    step = jax.jit(lambda state: state.apply_gradients(grads=jax.grad(loss)(state.params)))
    for _ in range(steps):
        state = step(state)
    return jax.device_get(state)


def leaves(tree, path=()):
    if isinstance(tree, (dict, list)):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(value, (*path, str(key)))
    else:
        yield "/".join(path), tree


def read_flax(data):
    """The tensors, and whether they are all the leaves that a reader might list."""
    found = list(leaves(serialization.msgpack_restore(data)))
    tensors = [describe.tensor(name, value) for name, value in found if isinstance(value, (np.ndarray, np.generic))]
    return dict(tensors=tensors) if len(tensors) == len(found) else dict(exhaustive=False, tensors=tensors)


def save_flax(case, name, data, about, how="to_bytes", root=MADE, **content):
    folder = fresh(f"flax-{case}", root)
    (folder / name).write_bytes(data)
    describe.write_expected(folder, about=about, origin=f"{FLAX} serialization.{how}", oracle=f"{FLAX} serialization.msgpack_restore",
                            open=[name], format="flax", **content or read_flax(data))


def flax_cases():
    random = np.random.default_rng(3)
    state = trained()
    data = serialization.to_bytes(state)
    save_flax("train-state", "checkpoint_3", data, "A train state with Adam, under a name with no extension.")

    tree = {name: (random.random((3, 5)) * 100).astype(name) for name in (
        "bfloat16", "float16", "float32", "float64", "float8_e4m3fn", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")}
    tree.update(bool=random.random(5) > 0.5, complex64=np.array([1 + 2j, -3j], np.complex64), empty=np.zeros((0, 3), np.float32),
                rank0=np.array(2.5, np.float32), numpy_scalar=np.float32(-1.25), sixteen=np.array([1, 2, 3, 4, 5], np.uint8),
                plain={"int": 7, "float": 0.5, "complex": 1j, "text": "hello", "none": None, "nothing": {}})
    save_flax("dtypes", "values.msgpack", serialization.to_bytes(tree), "Every common type, bfloat16 included, both kinds of scalar, and plain Python values.")

    params = trained(kind=jnp.bfloat16).params
    with mock.patch.object(serialization, "MAX_CHUNK_SIZE", 1500):
        chunked = serialization.to_bytes(params)
    save_flax("chunked", "flax_model.msgpack", chunked, "bfloat16 arrays stored as flat pieces, as those above 1 GiB are. The pieces end in mid-row.",
              "to_bytes, with MAX_CHUNK_SIZE lowered to 1500")

    end = data.index(state.params["up"]["kernel"].tobytes()) + 1000
    tensors = read_flax(data)["tensors"]
    last = [entry["name"] for entry in tensors].index("params/up/kernel")
    save_flax("truncated", "cut.msgpack", data[:end], "The file ends 1000 bytes into the values of params/up/kernel. Later arrays leave no trace.",
              "to_bytes, then cut short", outcome="partial", mentions=["cut.msgpack"], tensors=[*tensors[:last], unreadable(tensors[last])])


if __name__ == "__main__":
    flax_cases()
