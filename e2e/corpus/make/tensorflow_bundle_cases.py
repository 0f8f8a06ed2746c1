"""Makes made/tf-v2-{big-endian,many-strings,variant}, and the files in misidentified/. Needs TensorFlow."""

import shutil
import struct
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import tensor_bundle_pb2 as bundle

import describe

CORPUS = Path(__file__).resolve().parent.parent
TENSORFLOW = f"TensorFlow {tf.__version__}"
FILES = ["model.index", "model.data-00000-of-00001"]


def fresh(path):
    folder = CORPUS / path
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def finish(folder, about, origin):
    reader = tf.train.load_checkpoint(str(folder / "model"))
    shapes = reader.get_variable_to_shape_map()
    tensors = [
        {"name": name, "dtype": "variant", "shape": shapes[name]}
        if dtype == tf.variant
        else describe.tensor(name, np.array(reader.get_tensor(name), object if dtype == tf.string else None))
        for name, dtype in sorted(reader.get_variable_to_dtype_map().items())
    ]
    describe.write_expected(folder, about=about, origin=origin, oracle=f"tf.train.load_checkpoint {tf.__version__}",
                            open=FILES, format="tf-v2", tensors=tensors)


def masked_crc(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def table(records):
    content = bytearray()

    def block(entries):
        body = b"".join(b"\0" + varint(len(key)) + varint(len(value)) + key + value for key, value in entries)
        body += struct.pack("<II", 0, 1)
        handle = varint(len(content)) + varint(len(body))
        content.extend(body + b"\0" + struct.pack("<I", masked_crc(body + b"\0")))
        return handle

    index = [(record[0], block([record])) for record in records]
    handles = block([]) + block(index)
    return bytes(content) + handles.ljust(40, b"\0") + bytes.fromhex("57fb808b247547db")


def big_endian(random):
    """TensorFlow writes only its own machine's byte order, but it reads both, and checks the checksums."""
    folder = fresh("made/tf-v2-big-endian")
    numbers = random.standard_normal((2, 3, 5)) * 40
    arrays = {name: numbers[0].astype(name) for name in ("float16", "float32", "float64", "int8", "int16", "int32", "int64")}
    arrays |= {name: (numbers[0] + 1j * numbers[1]).astype(name) for name in ("complex64", "complex128")}
    arrays["string"] = np.array([b"one", b"", b"x" * 300], object)
    header = bundle.BundleHeaderProto(num_shards=1, endianness=bundle.BundleHeaderProto.BIG, version={"producer": 1})
    records, data = [(b"", header.SerializeToString())], b""
    for name, array in sorted(arrays.items()):
        if name == "string":
            lengths = b"".join(struct.pack(">I", len(item)) for item in array)
            rest = struct.pack(">I", masked_crc(lengths)) + b"".join(array)
            stored, summed = b"".join(varint(len(item)) for item in array) + rest, lengths + rest
        else:
            stored = summed = array.byteswap().tobytes()
        entry = bundle.BundleEntryProto(dtype=tf.as_dtype(name).as_datatype_enum, shape=tf.TensorShape(array.shape).as_proto(),
                                        offset=len(data), size=len(stored), crc32c=masked_crc(summed))
        records.append((name.encode(), entry.SerializeToString()))
        data += stored
    (folder / FILES[0]).write_bytes(table(records))
    (folder / FILES[1]).write_bytes(data)
    reader = tf.train.load_checkpoint(str(folder / "model"))
    for name, array in arrays.items():
        np.testing.assert_array_equal(reader.get_tensor(name), array)
    finish(folder, "Numbers and strings from a big-endian machine, with an index block for each.", "tensorflow_bundle_cases.py")


def many_strings():
    folder = fresh("made/tf-v2-many-strings")
    words = tf.constant([str(index) * (40 if index % 1000 == 0 else index % 2) for index in range(9000)])
    tf.raw_ops.SaveV2(prefix=str(folder / "model"), tensor_names=["words"], shape_and_slices=[""], tensors=[words])
    finish(folder, "9,000 strings: each odd index in decimal, and each thousandth 40 times over.", f"{TENSORFLOW} tf.raw_ops.SaveV2")


def variant():
    folder = fresh("made/tf-v2-variant")
    tf.train.Checkpoint(iterator=iter(tf.data.Dataset.range(5)), weight=tf.Variable([1.5, -2.0])).write(str(folder / "model"))
    finish(folder, "An input pipeline's state beside a variable.", f"{TENSORFLOW} tf.train.Checkpoint")


def misidentified():
    folder = fresh("misidentified")
    with tf.io.TFRecordWriter(str(folder / "train.tfrecord")) as writer:
        writer.write(b"an example")


if __name__ == "__main__":
    big_endian(np.random.default_rng(1))
    many_strings()
    variant()
    misidentified()
