"""Makes made/hdf5-plugin-filters. Needs h5py, ml_dtypes and hdf5plugin."""

import h5py
import hdf5plugin
import numpy as np

from hdf5_cases import H5PY, expect, fresh

FILTERS = {
    "zstd": hdf5plugin.Zstd(),
    "lz4": hdf5plugin.LZ4(nbytes=340),
    "blosc_lz4": hdf5plugin.Blosc("lz4"),
    "blosc_zstd_bits": hdf5plugin.Blosc("zstd", shuffle=hdf5plugin.Blosc.BITSHUFFLE),
    "blosc_checked": dict(hdf5plugin.Blosc("blosclz"), fletcher32=True),
}

if __name__ == "__main__":
    path = fresh("plugin-filters", "plugins.h5")
    with h5py.File(path, "w", libver="latest") as file:
        for seed, (name, settings) in enumerate(FILTERS.items()):
            file.create_dataset(name, data=np.random.default_rng(seed).integers(0, 4, (20, 30)).astype("f4"), chunks=(16, 16), **settings)
    expect(path, "Chunks compressed with Zstandard, LZ4 and Blosc.", f"{H5PY} with hdf5plugin {hdf5plugin.version}")
