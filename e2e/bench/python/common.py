"""What the environments' scripts share."""

import shutil
import sys
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[2] / "interop" / "python"))
from serve import serve  # noqa: E402, F401

SIDE = 2048
BINS = 32


def weights(count=64, shape=(SIDE, SIDE), seed=0):
    """64 of them make 1 GiB. Each has a scale of its own, so that none is a duplicate."""
    noise = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for number in range(count):
        yield f"layers.{number}.weight", noise * np.float32(0.02 * (1 + number / count))


def made_once(recipes, name, root):
    """The files of an input. A run that is stopped leaves no half-made one in its place."""
    folder, draft = Path(root, name), Path(root, f"{name}.draft")
    if not folder.exists():
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        recipes[name](draft)
        draft.rename(folder)
    return sorted(str(path) for path in folder.iterdir())


def numpy_figures(array):
    values = array.astype(np.float32, copy=False)
    low, high = values.min(), values.max()
    return np.isnan(values).sum(), low, high, values.mean(), values.std(), np.histogram(values, BINS, (low, high))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
