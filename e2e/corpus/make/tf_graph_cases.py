"""Makes made/tf-graph-*. Needs TensorFlow."""

import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.core.framework.tensor_pb2 import TensorProto
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

import describe

MADE = Path(__file__).resolve().parent.parent / "made"
TENSORFLOW = f"TensorFlow {tf.__version__}"
ORACLE = f"tf.io.parse_tensor {tf.__version__} on each Const node's value"


def constants(graph):
    bodies = [("", graph.node), *((f"{function.signature.name}/", function.node_def) for function in graph.library.function)]
    for prefix, nodes in bodies:
        yield from ((prefix + node.name, node.attr["value"].tensor) for node in nodes if node.op == "Const")


def read(data):
    entries = []
    for name, proto in constants(tf.compat.v1.GraphDef.FromString(data)):
        kind = tf.as_dtype(proto.dtype)
        values = tf.io.parse_tensor(proto.SerializeToString(), kind).numpy()
        if kind == tf.string:
            values = np.array(values, object)
        entries.append(describe.tensor(name, values, dtype=kind.name if kind.is_quantized else None))
    return entries


def save(case, about, data, origin, root=MADE, name="frozen.pb", tensors=None, **more):
    folder = root / f"tf-graph-{case}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / name).write_bytes(data)
    describe.write_expected(folder, about=about, origin=origin, oracle=ORACLE + (", before the cut" if tensors else ""),
                            open=[name], format="tf-graph", tensors=tensors or read(data), **more)


def graph_of(protos):
    graph = tf.compat.v1.GraphDef()
    for name, proto in protos.items():
        node = graph.node.add(name=name, op="Const")
        node.attr["dtype"].type = proto.dtype
        node.attr["value"].tensor.CopyFrom(proto)
    with tf.Graph().as_default():
        tf.import_graph_def(graph)
    return graph


def listed(kind, shape, **fields):
    return TensorProto(dtype=tf.as_dtype(kind).as_datatype_enum, tensor_shape=tf.TensorShape(shape).as_proto(), **fields)


def frozen(function, **options):
    graph = convert_variables_to_constants_v2(function.get_concrete_function(), **options).graph.as_graph_def()
    graph.ClearField("debug_info")
    return graph


def bits(values, kind):
    return np.array(values, kind).view(np.uint16).tolist()


def main():
    random = np.random.default_rng(5)
    freezer = f"{TENSORFLOW} convert_variables_to_constants_v2"
    filters, bias, dense, last = (tf.Variable(random.standard_normal(shape).astype(np.float32)) for shape in ((3, 3, 1, 4), (4,), (144, 12), (12, 12)))

    @tf.function(input_signature=[tf.TensorSpec((None, 8, 8, 1))], autograph=False)
    def classify(image):
        x = tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(image, filters, 1, "VALID", name="stem"), bias))
        x = tf.matmul(tf.reshape(x, (-1, 144)), dense, name="hidden") * 0.5
        return tf.matmul(x, last, name="logits") + tf.zeros(12)

    graph = frozen(classify)
    whole = graph.SerializeToString(deterministic=True)
    save("frozen", "A small frozen network: weights, and the shapes and scalars that are Const nodes too.", whole, freezer)

    kinds = ("float16", "bfloat16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "complex64", "bool")
    arrays = {kind: (random.random((3, 5)) * 100 * (random.random((3, 5)) > 0.3)).astype(kind) for kind in kinds}
    protos = {kind: listed(kind, (3, 5), tensor_content=array.tobytes()) for kind, array in arrays.items()}
    protos["qint8"] = listed("qint8", (3,), tensor_content=bytes([128, 0, 127]))
    save("tensor-content", "Every common type in tensor_content.", graph_of(protos).SerializeToString(deterministic=True), f"{TENSORFLOW} GraphDef, filled in by the script")

    protos = {
        "full/float": listed("float32", (2, 2), float_val=[1.5, -0.0, np.inf, np.nan]),
        "full/double": listed("float64", (2,), double_val=[1e300, -0.1]),
        "full/int8": listed("int8", (3,), int_val=[-128, 0, 127]),
        "full/int64": listed("int64", (2,), int64_val=[-2**63, 2**53 + 1]),
        "full/uint32": listed("uint32", (2,), uint32_val=[0, 2**32 - 1]),
        "full/uint64": listed("uint64", (2,), uint64_val=[1, 2**64 - 1]),
        "full/bool": listed("bool", (3,), bool_val=[True, False, True]),
        "full/half": listed("float16", (3,), half_val=bits([1, -2.5, 65504], "float16")),
        "full/bfloat16": listed("bfloat16", (3,), half_val=bits([1, -2.5, 1e30], "bfloat16")),
        "full/complex": listed("complex64", (2,), scomplex_val=[1, 2, 0, -3]),
        "full/string": listed("string", (3,), string_val=[b"one", b"", b"\xff\x00"]),
        "short/one_value": listed("float32", (300, 200), float_val=[0.1]),
        "short/three_values": listed("int32", (2, 4), int_val=[5, 0, -7]),
        "short/half": listed("float16", (2, 3), half_val=bits([0.5, -3], "float16")),
        "short/no_values": listed("float32", (4, 5)),
        "scalar": listed("float32", (), float_val=[2.5]),
        "empty": listed("float32", (0, 3)),
    }
    save("value-fields", "Values in the repeated fields, half_val included. Short lists go on with their last value; an empty one means zeros.",
         graph_of(protos).SerializeToString(deterministic=True), f"{TENSORFLOW} GraphDef, filled in by the script")

    scale, shift = random.standard_normal((4, 4)).astype(np.float32), random.standard_normal(4).astype(np.float32)

    @tf.function(input_signature=[tf.TensorSpec((1, 4))], autograph=False)
    def choose(x):
        return tf.cond(tf.reduce_sum(x) > 0, lambda: x @ tf.constant(scale, name="weights"), lambda: x + tf.constant(shift, name="weights"))

    save("functions", "The two branches of a condition are functions in the graph's library, and each has a Const called weights.",
         frozen(choose, lower_control_flow=False).SerializeToString(deterministic=True), freezer)

    names = [name for name, _ in constants(graph)]
    name, proto = max(constants(graph), key=lambda item: len(item[1].tensor_content))
    tensors = read(whole)[:names.index(name) + 1]
    tensors[-1] = {key: tensors[-1][key] for key in ("name", "dtype", "shape")}
    save("truncated", "The file ends 1000 bytes into the largest constant's values. Later nodes leave no trace.",
         whole[:whole.index(proto.tensor_content) + 1000], f"{freezer}, then cut short", tensors=tensors, outcome="partial", mentions=["frozen.pb"])


if __name__ == "__main__":
    main()
