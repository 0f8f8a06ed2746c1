"""Makes made/tflite-*. Needs TensorFlow."""

import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

import describe

MADE = Path(__file__).resolve().parent.parent / "made"
ORIGIN = f"TensorFlow {tf.__version__} TFLiteConverter"
ORACLE = f"tf.lite.Interpreter {tf.__version__} get_tensor, with NumPy for scale * (q - zero point)"


def constants(data):
    """(subgraph, index, name, buffer) of each tensor that has stored bytes."""
    model, taken = schema.Model.GetRootAs(data), set()
    for number in range(model.SubgraphsLength()):
        graph = model.Subgraphs(number)
        for index in range(graph.TensorsLength()):
            buffer = model.Buffers(graph.Tensors(index).Buffer())
            if buffer.DataLength() or (buffer.Offset() > 1 and buffer.Size()):
                name = (graph.Tensors(index).Name() or b"").decode()
                if not name or name in taken:
                    name += f"#{number}.{index}"
                taken.add(name)
                yield number, index, name, buffer


def read(data):
    interpreter = tf.lite.Interpreter(model_content=data,
                                      experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
    tensors, weights = [], []
    for number, index, name, _ in constants(data):
        values = interpreter.get_tensor(index, number)
        tensors.append(describe.tensor(name, values))
        parameters = interpreter._get_tensor_details(index, number)["quantization_parameters"]
        scales, zeros = parameters["scales"].astype(np.float64), parameters["zero_points"].astype(np.int64)
        if scales.size and values.dtype.kind in "iu":
            along = [-1 if axis == parameters["quantized_dimension"] and scales.size > 1 else 1 for axis in range(values.ndim)]
            entry = describe.tensor(name, ((values - zeros.reshape(along)) * scales.reshape(along)).astype(np.float32))
            weights.append(dict(name=name, scheme="tflite", shape=entry["shape"], parts=[name], stats=entry["stats"], sha256=entry["sha256"]))
    return dict(tensors=tensors, weights=weights) if weights else dict(tensors=tensors)


def save(case, about, data, origin=ORIGIN, root=MADE, **content):
    folder = root / f"tflite-{case}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "model.tflite").write_bytes(data)
    describe.write_expected(folder, about=about, origin=origin, oracle=ORACLE + (", before the cut" if content else ""),
                            open=["model.tflite"], format="tflite", **content or read(data))


def network(seed):
    random = np.random.default_rng(seed)

    def weights(*shape):
        """Channels differ in size, so that one scale for all would be plainly wrong."""
        return (random.standard_normal(shape) * random.uniform(0.02, 0.5, shape[-1])).astype(np.float32)

    stem, stem_bias, depthwise, depthwise_bias = weights(3, 3, 3, 8), weights(8), weights(3, 3, 8, 1), weights(8)
    dense, dense_bias = weights(128, 10), weights(10)

    @tf.function(input_signature=[tf.TensorSpec((1, 8, 8, 3))], autograph=False)
    def classify(image):
        x = tf.nn.relu(tf.nn.conv2d(image, stem, 1, "VALID", name="stem") + stem_bias)
        x = tf.nn.relu(tf.nn.depthwise_conv2d(x, depthwise, [1, 1, 1, 1], "VALID", name="depthwise") + depthwise_bias)
        return tf.nn.softmax(tf.matmul(tf.reshape(x, (1, 128)), dense, name="dense") + dense_bias)

    return classify


def convert(function, types=(), operations=None, **settings):
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function.get_concrete_function()], tf.Module())
    converter.target_spec.supported_types = list(types)
    if operations:
        converter.target_spec.supported_ops = operations
    for key, value in settings.items():
        setattr(converter, key, value)
    return converter.convert()


def images():
    random = np.random.default_rng(0)
    return ([random.random((1, 8, 8, 3), np.float32)] for _ in range(20))


def main():
    smaller = [tf.lite.Optimize.DEFAULT]
    plain = convert(network(1))
    save("float", "A convolution, a depthwise convolution and a dense layer in float32.", plain)
    save("int8-per-channel", "Full int8: a scale for each channel, along the first axis or, for the depthwise filter, the last. Biases are int32.",
         convert(network(1), operations=[tf.lite.OpsSet.TFLITE_BUILTINS_INT8], optimizations=smaller, representative_dataset=images,
                 inference_input_type=tf.int8, inference_output_type=tf.int8))
    save("float16", "float16 weights. The float32 tensors made from them at run time have no stored bytes.",
         convert(network(1), types=[tf.float16], optimizations=smaller))

    outside = convert(network(2), _experimental_use_buffer_offset=True)
    how = f"{ORIGIN} with buffer offsets"
    save("buffer-offsets", "The layout of models above 2 GiB: the values follow the flatbuffer.", outside, how)

    places = {name: buffer for _, _, name, buffer in constants(outside)}
    largest = max(places.values(), key=lambda buffer: buffer.Size())
    end = largest.Offset() + 1000
    tensors = [entry if places[entry["name"]].Offset() + places[entry["name"]].Size() <= end
               else {key: entry[key] for key in ("name", "dtype", "shape")} for entry in read(outside)["tensors"]]
    save("buffer-offsets-truncated", "The file ends 1000 bytes into the dense weights. The flatbuffer, which comes first, is whole.", outside[:end],
         f"{how}, then cut short", outcome="partial", mentions=["model.tflite"], tensors=tensors)

    half = len(plain) // 2
    assert schema.Model.GetRootAs(plain).Subgraphs(0)._tab.Pos > half
    save("truncated", "The first half of tflite-float. Names, types and shapes come after the values, so none survive.", plain[:half],
         f"{ORIGIN}, then cut short", outcome="refused", mentions=["model.tflite"], tensors=[])


if __name__ == "__main__":
    main()
