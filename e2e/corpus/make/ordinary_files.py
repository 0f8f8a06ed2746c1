"""Makes the everyday ONNX and safetensors cases. Needs what onnx_cases.py needs, and safetensors."""

import json

import numpy as np
import onnx
import safetensors
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file, save_file

import describe
import onnx_cases
from ordinary_common import MADE, expect, fresh, normal, random_for

ONNX = f"onnx {onnx.__version__}"
SAFETENSORS = f"safetensors {safetensors.__version__}"


def lone_tensor(case, about, file, proto, root=MADE):
    path = fresh(case, root) / file
    onnx.save_tensor(proto, path)
    loaded = onnx.load_tensor(path)
    expect(path.parent, about, ONNX + " save_tensor", ONNX + " load_tensor", "onnx", [describe.tensor(loaded.name or path.stem, numpy_helper.to_array(loaded))])


def onnx_model(case, about, nodes, arrays, input_shape, output_shape, findings, root=MADE):
    graph = helper.make_graph(nodes, "main", [helper.make_tensor_value_info("input", TensorProto.FLOAT, input_shape)],
                              [helper.make_tensor_value_info("output", TensorProto.FLOAT, output_shape)],
                              [numpy_helper.from_array(array, name) for name, array in arrays.items()])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    onnx.checker.check_model(model, full_check=True)
    path = fresh(case, root) / "model.onnx"
    onnx.save(model, path)
    expect(path.parent, about, ONNX + " save", ONNX + " load", "onnx", onnx_cases.read(path), findings=findings)


def zeros(*shape):
    return np.zeros(shape, "float32")


def onnx_files():
    rng = random_for("onnx")
    lone_tensor("onnx-lone-tensor", "A bare TensorProto, as in a model's test_data_set_0 folder.", "input_0.pb",
                numpy_helper.from_array(normal(rng, 1, 3, 4, 4), "data"))
    nodes = [helper.make_node("LSTM", ["input", "onnx::LSTM_201", "onnx::LSTM_202", "onnx::LSTM_203", "", "204", "204"], ["205"],
                              hidden_size=4, direction="bidirectional"),
             helper.make_node("Conv", ["205", "onnx::Conv_207", "onnx::Conv_208"], ["output"])]
    arrays = {"onnx::LSTM_201": normal(rng, 2, 16, 3), "onnx::LSTM_202": normal(rng, 2, 16, 4), "onnx::LSTM_203": zeros(2, 32), "204": zeros(2, 1, 4),
              "onnx::Conv_207": normal(rng, 6, 2, 1, 1), "onnx::Conv_208": zeros(6)}
    onnx_model("onnx-numbered-zero-biases", "A healthy model. Its zero biases and initial state have numbers for names; only the nodes say what they are.",
               nodes, arrays, [5, 1, 3], [5, 6, 1, 4], [])


def safetensors_entries(*paths):
    return [describe.tensor(name, array) for path in paths for name, array in load_file(path).items()]


def spiked(array, value):
    array.flat[array.size // 3] = value
    return array


def hidden_faults():
    rng = random_for("hidden-faults")
    faulty = {"mask_decoder.output_mlp.0.weight": zeros(8, 8), "backbone.layers.0.causal_conv1d.weight": spiked(normal(rng, 16, 1, 4), 900),
              "timestep_embedder.linear_1.weight": zeros(8, 4), "embed_timestep.proj.weight": spiked(normal(rng, 8, 8), -450),
              "trilinear_attention.weight": zeros(4, 6), "opt.decoder.layers.0.fc1.weight": spiked(normal(rng, 12, 8), 3000)}
    sound = {"mask_decoder.output_mlp.1.weight": normal(rng, 8, 8), "attention.causal_mask": np.triu(np.full((8, 8), -np.inf, "float32"), 1)}
    path = fresh("safetensors-hidden-faults") / "model.safetensors"
    save_file(faulty | sound, path)
    expect(path.parent, "Six damaged weights whose names merely contain mask, causal, tril, timestep or opt, beside one real mask.",
           SAFETENSORS, SAFETENSORS, "safetensors", safetensors_entries(path),
           findings=[{"kind": "outlier" if array.any() else "all-zero", "tensor": name} for name, array in faulty.items()])


def stale_index():
    rng, folder = random_for("stale-index"), fresh("safetensors-stale-index")
    names = [f"model.layers.{index}.mlp.weight" for index in range(6)]
    shards = [folder / f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
    for number, shard in enumerate(shards):
        save_file({name: normal(rng, 4, 4) for name in names[3 * number:3 * number + 3]}, shard)
    places = {name: f"model-0000{index // 2 + 1}-of-00003.safetensors" for index, name in enumerate(names)}
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {"total_size": 768}, "weight_map": places}))
    expect(folder, "The model was saved again in two shards, and the index of the old three was kept. Nothing is missing.", SAFETENSORS,
           SAFETENSORS + ", shard by shard", "safetensors", safetensors_entries(*shards), open=["."], warns=["model.safetensors.index.json"])


if __name__ == "__main__":
    onnx_files()
    hidden_faults()
    stale_index()
