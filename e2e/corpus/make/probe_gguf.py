"""Writes e2e/corpus/probe/*.gguf for the four families that have no file from llama.cpp's converter, laid out as it would.

llama.cpp then runs each, and the probabilities that it gives the next token go into gguf.json. Its llama-debug must be on the PATH.
"""
import json
import re
import subprocess
import tempfile
from pathlib import Path

import gguf
import numpy as np
import torch
from safetensors.torch import load_file

CORPUS = Path(__file__).parent.parent
TEXT = "The harbour opens at six. A pilot rows out to meet the first ship, and the gulls follow"
COMMON = {"block_count": 2, "context_length": 256, "embedding_length": 64, "attention.head_count": 4}
YARN = {"rope.freq_base": 1e4, "rope.scaling.type": "yarn", "rope.scaling.factor": 4.0, "rope.scaling.original_context_length": 64}
NAMES = {
    "wte": "token_embd", "embed_tokens": "token_embd", "wpe": "position_embd", "ln_f": "output_norm", "norm": "output_norm", "lm_head": "output",
    "ln_1": "attn_norm", "input_layernorm": "attn_norm", "ln_2": "ffn_norm", "post_attention_layernorm": "ffn_norm",
    "attn.c_attn": "attn_qkv", "attn.c_proj": "attn_output", "o_proj": "attn_output", "c_fc": "ffn_up", "mlp.c_proj": "ffn_down",
    "sinks": "attn_sinks", "router": "ffn_gate_inp", "gate": "ffn_gate_inp", "gate.e_score_correction": "exp_probs_b", "kv_a_proj_with_mqa": "attn_kv_a_mqa",
    "q_norm": "attn_q_norm", "k_norm": "attn_k_norm", "q_a_layernorm": "attn_q_a_norm", "kv_a_layernorm": "attn_kv_a_norm",
    "in_proj_qkv": "attn_qkv", "in_proj_z": "attn_gate", "in_proj_a": "ssm_alpha", "in_proj_b": "ssm_beta", "conv1d": "ssm_conv1d",
    "dt_proj": "ssm_dt", "A_log": "ssm_a", "out_proj": "ssm_out",
    **{f"{part}_proj": f"attn_{part}" for part in ["q", "k", "v", "q_a", "q_b", "k_b", "v_b"]},
    **{f"{module}{part}_proj": f"ffn_{part}{ending}" for part in ["gate", "up", "down"]
       for module, ending in [("", ""), ("experts.", "_exps"), ("shared_experts.", "_shexp")]},
}


def gpt2(name, value):
    yield name, value.T if re.search(r"c_\w+\.weight", name) else value


def gpt_oss(name, value):
    if ".experts." not in name:
        yield name.replace("post_attention_layernorm", "post_attention_norm").replace("sinks", "sinks.weight"), value
        return
    layer, ending = name.split(".")[2], "bias" if name.endswith("bias") else "weight"
    value = value if ending == "bias" else value.transpose(1, 2)
    for part, own in [("down", value)] if "down" in name else [("gate", value[:, ::2]), ("up", value[:, 1::2])]:
        yield f"model.layers.{layer}.ffn_{part}_exps.{ending}", own


def deepseek(name, value):
    if "kv_b_proj" in name:
        keys, values = value.view(4, 32, 32).split(16, dim=1)
        yield name.replace("kv_b", "k_b"), keys.transpose(1, 2)
        yield name.replace("kv_b", "v_b"), values
    else:
        yield name.replace("correction_bias", "correction.bias"), value


def qwen35(name, value):
    def tiled(values, axis=0):
        return values.unflatten(axis, (2, 2, -1)).transpose(axis, axis + 1).flatten(axis, axis + 2)

    name = name.replace("language_model.", "").replace("post_attention_layernorm", "post_attention_norm")
    if "visual" in name:
        return
    if "in_proj_qkv" in name or "conv1d" in name:
        value = torch.cat([value[:64], tiled(value[64:])]).squeeze()
    elif re.search("in_proj|dt_bias|A_log", name):
        value = -tiled(value).exp() if "A_log" in name else tiled(value)
    elif "out_proj" in name:
        value = tiled(value, 1)
    elif name.endswith("norm.weight") and "linear_attn" not in name:
        value = value + 1
    yield name.replace("dt_bias", "dt_proj.bias"), value


FAMILIES = {
    "gpt2": ("gpt2", "gpt-2", gpt2, {"feed_forward_length": 96, "attention.layer_norm_epsilon": 1e-5}),
    "gpt-oss": ("gpt-oss", "llama-bpe", gpt_oss, {
        **YARN, "feed_forward_length": 32, "expert_feed_forward_length": 32, "expert_count": 4, "expert_used_count": 2, "attention.head_count_kv": 2,
        "attention.key_length": 16, "attention.value_length": 16, "attention.sliding_window": 8, "attention.layer_norm_rms_epsilon": 1e-5}),
    "deepseek-v3": ("deepseek2", "llama-bpe", deepseek, {
        **YARN, "rope.scaling.yarn_log_multiplier": 0.1, "rope.dimension_count": 8, "feed_forward_length": 96, "leading_dense_block_count": 1,
        "expert_feed_forward_length": 32, "expert_count": 8, "expert_used_count": 2, "expert_shared_count": 1, "expert_group_count": 2,
        "expert_group_used_count": 1, "expert_gating_func": 2, "expert_weights_scale": 2.5, "expert_weights_norm": True, "attention.head_count_kv": 1,
        "attention.q_lora_rank": 32, "attention.kv_lora_rank": 32, "attention.key_length": 40, "attention.value_length": 32,
        "attention.key_length_mla": 24, "attention.value_length_mla": 16, "attention.layer_norm_rms_epsilon": 1e-6}),
    "qwen3-5": ("qwen35", "qwen35", qwen35, {
        "feed_forward_length": 96, "attention.head_count_kv": 2, "attention.key_length": 32, "attention.value_length": 32, "rope.freq_base": 1e7,
        "rope.dimension_count": 8, "rope.dimension_sections": [2, 1, 1, 0], "full_attention_interval": 2, "ssm.conv_kernel": 4, "ssm.state_size": 16,
        "ssm.group_count": 2, "ssm.time_step_rank": 4, "ssm.inner_size": 64, "attention.layer_norm_rms_epsilon": 1e-6}),
}


def write(family, path, narrow):
    architecture, pre, forms, keys = FAMILIES[family]
    folder = CORPUS / "families" / family / "model"
    writer = gguf.GGUFWriter(path, architecture)
    adders = {int: writer.add_uint32, float: writer.add_float32, str: writer.add_string, bool: writer.add_bool, list: writer.add_array}
    for key, value in (COMMON | keys).items():
        adders[type(value)](f"{writer.arch}.{key}", value)
    rules = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, added = {id: token for token, id in rules["model"]["vocab"].items()}, {one["id"]: one["content"] for one in rules["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list([added.get(id) or vocabulary.get(id) or f"[PAD{id}]" for id in range(352)])
    writer.add_token_types([3 if id in added else 1 if id in vocabulary else 5 for id in range(352)])
    writer.add_token_merges([" ".join(pair) for pair in rules["model"]["merges"]])
    writer.add_bos_token_id(340)
    writer.add_eos_token_id(340)

    tensors = {name: value.float() for name, value in load_file(folder / "model.safetensors").items()}
    for name in [name for name in tensors if ".experts.0." in name]:
        tensors[name.replace("experts.0.", "experts.")] = torch.stack([tensors.pop(name.replace("experts.0", f"experts.{expert}")) for expert in range(8)])
    for name, value in (form for pair in tensors.items() for form in forms(*pair)):
        layer, module, ending = re.fullmatch(r"(?:\w+\.\w+\.(\d+)\.|model\.|transformer\.)?(.+?)(\.weight|\.bias)?", name).groups("")
        module = re.sub(r"^(self_attn|linear_attn|mlp)\.(?!c_proj)", "", module.replace("linear_attn.norm", "ssm_norm"))
        name = (layer and f"blk.{layer}.") + NAMES.get(module, module) + ending
        values = value.contiguous().numpy()
        if narrow and value.dim() > 1 and not re.search("bias|conv1d|gate_inp|position", name):
            writer.add_tensor(name, gguf.quantize(values, gguf.GGMLQuantizationType.BF16), raw_dtype=gguf.GGMLQuantizationType.BF16)
        else:
            writer.add_tensor(name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()


expected = {}
for family in FAMILIES:
    write(family, CORPUS / "probe" / f"{family}.gguf", narrow=True)
    with tempfile.TemporaryDirectory() as folder:
        # The same values as float32, with which llama.cpp does not round its activations.
        write(family, f"{folder}/wide.gguf", narrow=False)
        flags = ["-fa", "off", "-ctk", "f32", "-ctv", "f32", "-t", "1", "--save-logits", "--logits-output-dir", folder]
        subprocess.run(["llama-debug", "-m", f"{folder}/wide.gguf", "-p", TEXT, *flags], check=True, capture_output=True)
        top = torch.from_numpy(np.fromfile(f"{folder}/llamacpp-wide.bin", np.float32)).log_softmax(0).topk(5)
        ids = np.fromfile(f"{folder}/llamacpp-wide-tokens.bin", np.int32).tolist()
    expected[family] = {"text": TEXT, "ids": ids, "next": top.indices.tolist(), "logProbabilities": top.values.tolist()}
(CORPUS / "probe/gguf.json").write_text(json.dumps(expected) + "\n")
