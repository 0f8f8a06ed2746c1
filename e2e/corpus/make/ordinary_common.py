"""What the ordinary_*.py scripts share. They make everyday files whose names or leftovers can mislead."""

import gzip
import io
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np

import describe

MADE = Path(__file__).resolve().parent.parent / "made"


def fresh(case, root=MADE):
    folder = root / case
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def random_for(case):
    return np.random.default_rng(list(case.encode()))


def normal(rng, *shape, dtype="float32"):
    return rng.normal(0, 0.1, shape).astype(dtype)


def walk(value, path=(), leaf=np.ndarray):
    """Yields (name, value) for each `leaf`: pytorch_cases.walk, with an array of objects as one more container."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        for index in np.ndindex(value.shape):
            yield from walk(value[index], (*path, *map(str, index)), leaf)
    elif isinstance(value, leaf):
        yield ".".join(path), value
    elif isinstance(value, (dict, list, tuple)):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(child, (*path, key.decode() if isinstance(key, bytes) else str(key)), leaf)
    elif hasattr(value, "__dict__") and not isinstance(value, type):
        for key, child in vars(value).items():
            yield from walk(child, path if key in ("_modules", "_parameters", "_buffers") else (*path, key), leaf)


def numpy_scalars(value):
    return {name: scalar.item() for name, scalar in walk(value, leaf=np.generic)}


def optimizer_keys(tensors, is_state):
    """The two lists that say what "Drop optimizer state" must keep and leave out."""
    kept = {tensor["sha256"] for tensor in tensors if is_state(tensor["name"]) is False}
    dropped = {tensor["sha256"] for tensor in tensors if is_state(tensor["name"]) is True}
    return {"keepsWithoutOptimizer": sorted(kept), "dropsAsOptimizer": sorted(dropped - kept)}


def expect(folder, about, origin, oracle, format, tensors, open=None, **content):
    files = sorted(path.name for path in folder.iterdir() if path.name != "expected.json")
    describe.write_expected(folder, about=about, origin=origin, oracle=oracle, open=open or files, format=format,
                            tensors=tensors, **content)


def tar_bytes(members, format=tarfile.PAX_FORMAT, compress=False):
    """`members` maps a path to its bytes, or to None for a folder."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=format) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.mtime = 1_700_000_000.5 if format == tarfile.PAX_FORMAT else 1_700_000_000
            if data is None:
                info.type, info.mode = tarfile.DIRTYPE, 0o755
            info.size = len(data or b"")
            archive.addfile(info, io.BytesIO(data or b""))
    return gzip.compress(packed.getvalue(), mtime=0) if compress else packed.getvalue()


def zip_bytes(members, method=zipfile.ZIP_STORED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name, (2024, 1, 1, 0, 0, 0)), data, method)
    return packed.getvalue()


def expect(folder, about, origin, oracle, format, tensors, open=None, **content):
    files = sorted(path.name for path in folder.iterdir() if path.name != "expected.json")
    describe.write_expected(folder, about=about, origin=origin, oracle=oracle, open=open or files, format=format,
                            tensors=tensors, **content)
