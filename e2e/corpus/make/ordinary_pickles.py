"""Makes made/pickle-* and the NumPy cases with objects or bfloat16. Needs numpy, ml_dtypes and joblib, and in $PYTHON2 a Python 2.7 with numpy.

Every pickle that is loaded here was written a few lines earlier, so it is safe to run.
"""

import collections
import os
import pickle
import platform
import subprocess

import joblib
import ml_dtypes
import numpy as np

import describe
from ordinary_common import MADE, expect, fresh, normal, numpy_scalars, random_for, walk

NUMPY = f"NumPy {np.__version__}"
PYTHON = f"Python {platform.python_version()}"


def entries(value, stem):
    return [describe.tensor(name or stem, array) for name, array in walk(value)]


def finish(path, about, origin, oracle, loaded, format="pickle"):
    scalars = numpy_scalars(loaded)
    expect(path.parent, about, origin, oracle, format, entries(loaded, path.stem), **({"metadata": scalars} if scalars else {}))


def pickled(case, about, file, value, protocol, root=MADE, note=""):
    path = fresh(case, root) / file
    path.write_bytes(pickle.dumps(value, protocol))
    finish(path, about, f"{PYTHON} pickle.dump, protocol {protocol}, {NUMPY}{note}", f"pickle.load, {NUMPY}", pickle.loads(path.read_bytes()))


def dumped(case, about, file, value, compress, root=MADE):
    path = fresh(case, root) / file
    joblib.dump(value, path, compress=compress)
    finish(path, about, f"joblib {joblib.__version__} dump, compress={compress!r}", f"joblib.load {joblib.__version__}", joblib.load(path))


def in_python2(path, program):
    """Runs `program`, which writes `path`. Returns the versions that did it."""
    head = ("import sys, collections, cPickle, numpy as np\npath = sys.argv[1]\nrng = np.random.RandomState(2)\n"
            "normal = lambda *shape: rng.normal(0, 0.1, shape).astype('float32')\n"
            "print('Python %s, NumPy %s' % (sys.version.split()[0], np.__version__))\n")
    return subprocess.run([os.environ["PYTHON2"], "-B", "-c", head + program, path], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def layers(rng):
    embedding = normal(rng, 12, 8)
    return {"params": collections.OrderedDict([
                ("embed", embedding), ("dense", {"w": normal(rng, 8, 6), "b": normal(rng, 6, dtype="float64")}),
                ("column_major", np.asfortranarray(normal(rng, 5, 7))), ("stepped", normal(rng, 6, 8)[::2, 1::3]), ("head", embedding)]),
            "history": [normal(rng, 4, dtype="float16"), np.arange(-2, 3)], "keep": rng.random((2, 5)) > 0.5,
            "temperature": np.array(0.07, "float32"), "nothing": np.zeros((0, 3), "float32"), "step": np.int64(1200), "run": "baseline"}


def plain_pickles():
    for protocol, how in ((2, "the bytes are Latin-1 text, stored as UTF-8"), (4, "the bytes lie in the stream as they are"),
                          (5, "contiguous arrays come through _frombuffer")):
        case = f"pickle-protocol-{protocol}"
        pickled(case, f"Nested NumPy arrays, one column-major and one reached twice. At protocol {protocol} {how}.",
                "params.pkl", layers(random_for(case)), protocol)

    path = fresh("pickle-python2-model-zoo") / "R-tiny.pkl"
    origin = in_python2(path, """
blobs = {'conv1_w': normal(8, 3, 3, 3), 'res_conv1_bn_s': 1 + normal(8), 'res_conv1_bn_b': normal(8),
         'res2_0_branch1_w': normal(4, 8, 1, 1), 'fc1000_w': normal(10, 4), 'fc1000_b': normal(10)}
cPickle.dump({'blobs': blobs, 'cfg': 'MODEL:\\n  TYPE: tiny\\n'}, open(path, 'wb'), 2)
""")
    finish(path, "As Detectron's model zoo has them: from Python 2, where an array's bytes are a str.", origin + ", cPickle protocol 2",
           f"pickle.load(encoding='latin1'), {NUMPY}", pickle.loads(path.read_bytes(), encoding="latin1"))

    rng = random_for("paddle")
    state = {"conv.weight": normal(rng, 6, 1, 3, 3), "conv.bias": normal(rng, 6), "bn._mean": normal(rng, 6),
             "bn._variance": 1 + normal(rng, 6), "fc.weight": normal(rng, 24, 10)}
    names = dict(zip(state, ["conv2d_0.w_0", "conv2d_0.b_0", "batch_norm2d_0.w_1", "batch_norm2d_0.w_2", "linear_0.w_0"]))
    pickled("pickle-paddle", "A .pdparams file: a flat dict of arrays, and a table of names that is no tensor.", "model.pdparams",
            state | {"StructuredToParameterName@@": names}, 4, note="; in paddle.save's layout, not by Paddle")


def joblib_files():
    dumped("pickle-joblib", "joblib puts each array's raw bytes in the middle of the pickle, after the BUILD of its wrapper.",
           "params.joblib", layers(random_for("joblib")), 0)
    dumped("pickle-joblib-zlib", "The same kind of stream inside zlib, under a name that does not say so.",
           "params.pkl", layers(random_for("joblib-zlib")), 3)


def numpy_files():
    rng = random_for("numpy")
    path = fresh("numpy-object-dict") / "vgg_tiny.npy"
    np.save(path, {"conv1_1": [normal(rng, 3, 3, 3, 4), normal(rng, 4)], "fc8": {"weights": normal(rng, 16, 5), "biases": normal(rng, 5)}})
    finish(path, "np.save of a dict: the header says |O with shape (), and a pickle follows.", f"{NUMPY} save",
           f"numpy.load(allow_pickle=True) {np.__version__}", np.load(path, allow_pickle=True), "numpy")

    path = fresh("numpy-npz-bfloat16") / "weights.npz"
    np.savez(path, **{"dense/kernel": normal(rng, 6, 8, dtype=ml_dtypes.bfloat16), "dense/bias": normal(rng, 8),
                      "transposed": normal(rng, 3, 5, dtype=ml_dtypes.bfloat16).T})
    arrays = {name: array.view(ml_dtypes.bfloat16) if array.dtype.kind == "V" else array for name, array in np.load(path).items()}
    finish(path, "NumPy has no code for bfloat16, so the header says <V2.", f"{NUMPY} savez, ml_dtypes {ml_dtypes.__version__}",
           f"numpy.load {np.__version__}, viewed as ml_dtypes.bfloat16", arrays, "numpy")


def rarer_files():
    rng = random_for("rarer")
    ragged = np.array([normal(rng, 2), normal(rng, 3), "text"], object)
    dumped("pickle-joblib-objects", "An array of objects is a pickle within the pickle, with a memo of its own. The file is in gzip.", "model.joblib.gz",
           {"first": normal(rng, 3), "ragged": ragged, "big-endian": normal(rng, 4).astype(">f4"), "text": np.array(["é", "abc"]),
            "half": normal(rng, 5, dtype=ml_dtypes.bfloat16), "again": {"first": normal(rng, 2)}}, ("gzip", 3))
    pickled("pickle-long-vocabulary", "Nothing in the first 4 kB or the last names NumPy.", "model.bin",
            {"words": [f"word{i}" for i in range(700)], "embed": normal(rng, 7, 3), "tags": [f"tag{i}" for i in range(700)]}, 4)
    path = fresh("numpy-npz-objects") / "state.npz"
    np.savez_compressed(path, params={"w": normal(rng, 3, 4), "step": 7}, ragged=ragged, plain=normal(rng, 2))
    finish(path, "Deflated members that are arrays of objects. The member's name comes first.", f"{NUMPY} savez_compressed",
           f"numpy.load(allow_pickle=True) {np.__version__}", dict(np.load(path, allow_pickle=True)), "numpy")


if __name__ == "__main__":
    plain_pickles()
    joblib_files()
    numpy_files()
    rarer_files()
