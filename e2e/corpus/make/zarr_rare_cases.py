"""Makes the rarer made/zarr-* and made/orbax-* cases. Needs orbax-checkpoint 0.11 and zarr 3."""

import shutil
from pathlib import Path

import ml_dtypes
import numcodecs
import numpy as np
import orbax.checkpoint as ocp
import tensorstore as ts
import zarr

import describe

MADE = Path(__file__).resolve().parent.parent / "made"
ZARR = f"zarr {zarr.__version__}"
random = np.random.default_rng(0)


def fresh(case, name):
    shutil.rmtree(MADE / case, ignore_errors=True)
    (MADE / case).mkdir()
    return MADE / case / name


def expect(store, about, tensors, library=ZARR, format="zarr"):
    describe.write_expected(store.parent, about=about, origin=library, oracle=library, open=[store.name], format=format,
                            tensors=tensors, warns=[])


def read(store):
    return [describe.tensor(name, array[...]) for name, array in sorted(zarr.open(store, mode="r").arrays())]


def rare_codecs():
    store = fresh("zarr-v2-rare-codecs", "weights.zarr")
    group = zarr.open_group(store, mode="w", zarr_format=2)
    # Runs, short repeats, and a repeat from further back than BloscLZ's near distance. The last block is short.
    noise = random.integers(0, 2**31, 100)
    values = np.concatenate([noise, np.arange(3000) // 7 % 50, noise, np.zeros(9000), np.arange(9003) % 13]).astype("<i4")
    encodings = {f"{name}-{shuffle}": {"compressors": numcodecs.Blosc(name, 9, shuffle, blocksize=16384)}
                 for name in ("blosclz", "lz4hc", "zlib", "zstd") for shuffle in (0, 1, 2)}
    encodings["lz4"] = {"compressors": numcodecs.LZ4()}
    encodings["shuffle"] = {"filters": [numcodecs.Shuffle(4)], "compressors": numcodecs.Zstd(checksum=True)}
    for name, options in encodings.items():
        group.create_array(name, data=values, chunks=values.shape, **options)
    expect(store, "Blosc's other compressors with each shuffle and several blocks, LZ4 alone, and the shuffle filter.", read(store))


def fill_values():
    store = fresh("zarr-v3-fill-values", "fills.zarr")
    group = zarr.open_group(store, mode="w")
    fills = {"int64": -2**63 + 1, "uint64": 2**64 - 1, "int8": -3, "bool": True, "float16": 0.1, "float32": -0.0,
             "float64": np.nan, "complex64": complex(1.5, -2)}
    for name, fill in fills.items():
        group.create_array(name, shape=(5,), dtype=name, chunks=(2,), fill_value=fill, serializer=zarr.codecs.BytesCodec(endian="big"))[:3] = 0
    turned = group.create_array("turned", shape=(5, 6, 7), dtype="int16", chunks=(2, 3, 2), shards=(4, 6, 4), fill_value=-7,
                                filters=[zarr.codecs.TransposeCodec(order=order) for order in ((1, 2, 0), (0, 2, 1))])
    turned[1:] = np.arange(168).reshape(4, 6, 7)
    expect(store, "A fill value of each kind beside big-endian chunks, and two transposes within shards.", read(store))


def lone_array():
    store = fresh("zarr-lone-array", "embedding.zarr")
    spec = {"driver": "zarr", "kvstore": f"file://{store}/", "metadata": {"chunks": [4, 4], "dtype": "bfloat16", "fill_value": "NaN"}}
    array = ts.open(spec, create=True, dtype=ts.bfloat16, shape=[10, 6]).result()
    array[:5] = random.standard_normal((5, 6)).astype(ml_dtypes.bfloat16)
    expect(store, "A store that is one array, of bfloat16 with absent chunks that mean NaN.",
           [describe.tensor(store.name, array.read().result())], "TensorStore")


def run_with_metrics():
    run = fresh("orbax-run-metrics", "run")
    options = ocp.CheckpointManagerOptions(best_fn=lambda metrics: metrics["loss"], step_prefix="checkpoint")
    kernel = random.standard_normal((8, 8), np.float32)
    with ocp.CheckpointManager(run, options=options) as manager:
        for step, loss in {2: 2.5, 10: 1.25, 30: 0.75}.items():
            kernel = kernel + random.standard_normal((8, 8), np.float32) / 100
            manager.save(step, args=ocp.args.StandardSave({"params": {"kernel": kernel}}), metrics={"loss": loss})
        manager.wait_until_finished()
        restored = manager.restore(30)["params"]["kernel"]
    expect(run, "Steps with a prefix, one unnamed item, and a loss among their metrics.",
           [describe.tensor("default/params.kernel", restored)], f"orbax-checkpoint {ocp.__version__}", "orbax")


if __name__ == "__main__":
    for make in (rare_codecs, fill_values, lone_array, run_with_metrics):
        make()
