"""Makes the made/hdf5-* cases of rarer structures and Keras models, and the files of ../hdf5. Needs what hdf5_cases.py does."""

import json
import shutil
import zipfile

import h5py
import numpy as np
from h5py import h5d, h5p, h5s, h5t

import describe
from hdf5_cases import H5PY, MADE, expect, fresh, read, with_properties

LOOSE = MADE.parent / "hdf5"
random = np.random.default_rng(5)


def numbers(*shape, kind="<f4"):
    return random.integers(-50, 50, shape).astype(kind)


def typed(group, name, datatype, raw, count):
    """A dataset of a type that NumPy lacks, with these bytes."""
    dataset = h5d.create(group.id, name.encode(), datatype, h5s.create_simple((count,)))
    dataset.write(h5s.ALL, h5s.ALL, np.frombuffer(raw, "u1"), mtype=datatype)


def padded(size, padding):
    datatype = h5t.C_S1.copy()
    datatype.set_size(size)
    datatype.set_strpad(padding)
    return datatype


def variety(file):
    texts = np.array([[f"é{row}" * column for column in range(5)] for row in range(7)], h5py.string_dtype())
    file.create_dataset("lzf", data=np.tile(numbers(3, 40), (5, 1)), chunks=(8, 32), compression="lzf", shuffle=True)
    file.create_dataset("lzf_skipped", data=random.integers(0, 256, 90, "u1"), chunks=(45,), compression="lzf")
    file.create_dataset("odd_fletcher", data=numbers(9, kind="i1"), chunks=(5,), fletcher32=True)
    file.create_dataset("big_endian_holes", (5, 6), ">f8", chunks=(2, 4), fillvalue=-2.5, compression="gzip")[2:4] = numbers(2, 6)
    file.create_dataset("unwritten", (3, 2), ">i2", fillvalue=258)
    file.create_dataset("unwritten_chunks", (3, 2), "f4", chunks=(2, 2), fillvalue=7)
    file.create_dataset("grows_inside", data=numbers(5, 6, 3), chunks=(2, 2, 2), maxshape=(9, None, 7))
    file.create_dataset("room_to_grow", data=numbers(5, 6), chunks=(2, 2), maxshape=(9, 11))
    file.create_dataset("shrunk", data=numbers(9, 9), chunks=(2, 4), maxshape=(None, 9)).resize((3, 5))
    file.create_dataset("empty_chunks", (0, 3), "f4", maxshape=(None, 3))
    file.create_dataset("text_chunks", data=texts, chunks=(3, 2), compression="gzip")
    file.create_dataset("text_holes", (6,), h5py.string_dtype(), chunks=(2,))[2] = "only"
    file.create_dataset("fixed_chunks", data=np.array([b"a\0b", b"", b"wxyz!"] * 3), chunks=(4,), shuffle=True)
    file.create_dataset("triples", (4,), np.dtype((">i2", (3,))), chunks=(3,))[...] = numbers(4, 3)
    file.create_dataset("bools", data=numbers(7) > 0, chunks=(3,))
    file.create_dataset("colours", data=[0, 42, 1], dtype=h5py.enum_dtype({"red": 0, "green": 1, "blue": 42}, "i2"))
    file["one_text"], file["complex"] = "scalar", numbers(3) + 1j * numbers(3, kind="f8")
    file["named_type"] = np.dtype(">f4")
    file.create_dataset("of_named_type", data=numbers(3), dtype=file["named_type"])
    with_properties(file, "compact", numbers(4, kind=">u2"), lambda p: p.set_layout(h5d.COMPACT))
    typed(file, "spaces", padded(4, h5t.STR_SPACEPAD), b"a b  c  ", 2)
    typed(file, "terminated", padded(4, h5t.STR_NULLTERM), b"a\0xxabc\0", 2)
    file["größe/名前"] = numbers(2)
    file["second_name"] = file["bools"]
    file["same_group"] = file["größe"]
    ordered = file.create_group("ordered", track_order=True)
    for name in "zyxwvutsrq":
        ordered[name] = ordered.attrs[name] = np.int8(ord(name))
    attributes = dict(text="naïve", long="x" * 5000, count=3, rate=0.25, flag=True, grid=[[1, 2], [3, 4]], names=["a", "bc"])
    file.attrs.update(attributes, huge=np.uint64(2**64 - 1), swapped=np.array([1, 258], ">i4"), fixed=np.bytes_("ab"), nothing=h5py.Empty("f4"))
    return dict(attributes, huge=str(2**64 - 1), swapped=[1, 258], fixed="ab", nothing=None)


def plain_cases():
    for libver, block in (("earliest", 512), ("latest", 8192)):
        path = fresh(f"variety-{libver}", "variety.h5")
        with h5py.File(path, "w", libver=libver, userblock_size=block) as file:
            metadata = variety(file)
        expect(path, f"libver='{libver}' after a user block: filters, fill values, strings, links and attributes of many kinds.", metadata=metadata)

    path = fresh("paged-indexes", "paged.h5")
    with h5py.File(path, "w", libver="latest") as file:
        fixed = file.create_dataset("fixed_array", (2100,), "i1", chunks=(1,), fillvalue=3)
        fixed[5], fixed[2050:2060] = 1, numbers(10)
        tree = file.create_dataset("tree", (20, 20), "i1", chunks=(1, 1), maxshape=(None, None))
        tree[...] = numbers(20, 20)
    expect(path, "A fixed array of which one page was never written, and a version 2 tree of two levels.")


def loose_files():
    shutil.rmtree(LOOSE, ignore_errors=True)
    LOOSE.mkdir()
    with h5py.File(LOOSE / "unread.h5", "w") as file:
        file["sound"] = numbers(3)
        file["records"] = np.zeros(2, [("a", "f4"), ("b", "f4")])
        file["bytes"] = np.zeros(2, "V2")
        file["null"] = h5py.Empty("f4")
        file.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))
        file.create_dataset("references", (2,), h5py.ref_dtype)
        file.create_dataset("scaled", data=numbers(40, kind="i4"), scaleoffset=0)
        file.create_dataset("external", (2,), "f4", external=[("values.raw", 0, 8)])
        file.create_dataset("no_fill", (4,), "f4", chunks=(2,), fill_time="never")[:2] = 1
        narrow = h5t.STD_I16LE.copy()
        narrow.set_precision(12)
        typed(file, "narrow", narrow, b"\xff\x0f", 1)
        layout = h5py.VirtualLayout((3,), "f4")
        layout[:] = h5py.VirtualSource(file["sound"])
        file.create_virtual_dataset("virtual", layout)
        file.update(soft=h5py.SoftLink("/sound"), far=h5py.ExternalLink("other.h5", "/x"))
        file.create_group("group")["up"] = file["/"]
    with h5py.File(LOOSE / "doubling.h5", "w", libver="latest") as file:
        group = file["/"]
        group["a"] = numbers(1)
        for _ in range(40):
            group["c"] = group = group.create_group("b")
    with h5py.File(LOOSE / "far-chunks.h5", "w", libver="latest") as file:
        far = file.create_dataset("far", (140_000,), "i1", chunks=(1,), maxshape=(None,))
        for index, value in ((2, 1), (300, 2), (132_200, 3), (139_999, 4)):
            far[index] = value


def keras_cases():
    import keras
    from keras import layers

    keras.utils.set_random_seed(2)
    inputs = keras.Input((3,), dtype="int32")
    x = layers.Embedding(5, 2, name="tokens")(inputs)
    x = layers.MultiHeadAttention(1, 2, name="attend")(x, x) + x
    x = layers.LSTM(2, name="memory")(layers.LayerNormalization(name="norm")(x))
    x = keras.Sequential([layers.Dense(3, use_bias=False, name="up"), layers.Dense(2, name="down")], name="tower")(x)
    model = keras.Model(inputs, layers.Dense(1, name="head")(x))
    origin = f"Keras {keras.__version__}"
    # By Keras's own account, what each variable is called.
    (LOOSE / "variables.json").write_text(json.dumps({v.path: describe.tensor("", v.numpy())["sha256"] for v in randomized(model)}, indent=2) + "\n")

    index = fresh("keras3-shards", "model.weights.json")
    model.save_weights(index, max_shard_size=200 / 2**30)
    tensors = [entry for shard in sorted(index.parent.glob("*.h5")) for entry in read(shard)]
    describe.write_expected(index.parent, about="A nested model whose weights are in shards.", origin=f"{origin} save_weights", oracle=H5PY,
                            open=sorted(path.name for path in index.parent.iterdir()), format="hdf5", tensors=tensors)

    path = fresh("keras3-rezipped", "nested.keras")
    folder = path.parent / "unzipped"
    model.save(folder, zipped=False)
    with h5py.File(folder / "model.weights.h5", "r+") as file:
        file.visititems(lambda _, member: member.attrs.clear())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member in sorted(folder.glob("*.*")):
            archive.write(member, member.name)
    shutil.rmtree(folder)
    expect(path, "The same model, zipped again with compression. As in early Keras 3, only its config names the layers.", f"{origin} save")


def randomized(model):
    for variable in model.weights:
        variable.assign(random.standard_normal(variable.shape))
    return model.weights


if __name__ == "__main__":
    plain_cases()
    loose_files()
    keras_cases()
