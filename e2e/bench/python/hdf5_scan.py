"""Inputs in HDF5, and h5py with NumPy scanning them."""

from common import made_once, numpy_figures, seconds, serve, weights

import h5py


def written(**settings):
    def write(folder):
        with h5py.File(folder / "model.h5", "w") as file:
            for name, array in weights():
                file.create_dataset(name, data=array, **settings)
    return write


RECIPES = {
    "hdf5": written(),
    "hdf5-chunks": written(chunks=True),
    "hdf5-gzip": written(compression="gzip", compression_opts=1, shuffle=True),
}


def make(name, root):
    return made_once(RECIPES, name, root)


def scan(path):
    def work():
        with h5py.File(path, "r") as file:
            for dataset in file.values():
                numpy_figures(dataset[()])
    return seconds(work)


if __name__ == "__main__":
    serve(make, scan)
