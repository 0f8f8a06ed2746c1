"""Prints src/session/views/tensor/matrix.expected.json: what NumPy finds in the matrices that matrix.test.ts makes by the same rules."""

import json

import numpy as np


def noise(*shape):
    at = np.arange(1, np.prod(shape) + 1, dtype=np.uint32)
    for _ in range(2):
        at = (at ^ (at >> 15)) * np.uint32(2654435761)
    return (at / 2**31 - 1).reshape(shape)


MATRICES = {
    "noise": noise(300, 200),
    "wide": noise(13, 500),
    "tiny": noise(3, 2),
    "several bands": noise(30000, 40),
    "longer than the widest": noise(9, 40000),
    "low rank": noise(90, 1) * noise(1, 70),
    "repeated": np.eye(50) * 3,
    "graded": noise(60, 60) * 0.3 ** np.arange(60),
    "huge": noise(20, 20) * 1e200,
    "a plane": noise(10, 3, 12)[:, 2, :].T,
}


def described(matrix):
    unit = np.abs(matrix).max()
    values = np.linalg.svd(matrix, compute_uv=False)
    lines = [{"norm": np.linalg.norm(matrix / unit, axis=axis) * unit, "mean": matrix.mean(axis), "peak": np.abs(matrix).max(axis)} for axis in (1, 0)]
    ends = [{name: [figures.max(), figures.min(), int(figures.argmax())] for name, figures in line.items()} for line in lines]
    return {"values": values[:8].tolist(), "stableRank": ((values / values[0]) ** 2).sum(), "ends": ends}


print(json.dumps({name: described(matrix) for name, matrix in MATRICES.items()}))
