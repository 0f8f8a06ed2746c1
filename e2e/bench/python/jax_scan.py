"""An Orbax checkpoint, and Orbax reading it for NumPy."""

import os

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=4"

from common import made_once, numpy_figures, seconds, serve, weights

import jax
import numpy as np
import orbax.checkpoint as ocp
from jax.sharding import Mesh, NamedSharding, PartitionSpec


def save(folder):
    """With Orbax's defaults, which are OCDBT and zstd. Four devices have a quarter of each array."""
    sharding = NamedSharding(Mesh(np.reshape(jax.devices(), (2, 2)), ("rows", "columns")), PartitionSpec("rows", "columns"))
    ocp.PyTreeCheckpointer().save(folder / "checkpoint", {name: jax.device_put(array, sharding) for name, array in weights()})


def make(name, root):
    return made_once({"orbax": save}, name, root)


def scan(path):
    def work():
        checkpointer = ocp.PyTreeCheckpointer()
        wanted = jax.tree.map(lambda _: ocp.RestoreArgs(restore_type=np.ndarray), checkpointer.metadata(path).item_metadata.tree)
        for array in checkpointer.restore(path, restore_args=wanted).values():
            numpy_figures(array)
    return seconds(work)


if __name__ == "__main__":
    serve(make, scan)
