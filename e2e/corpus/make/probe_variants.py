"""Writes e2e/corpus/probe/variants.json: the families under other settings, with what Transformers computes for them in float32.

A variant is a family's folder with some keys of its config replaced. Those that need other tensors get a further shard of random ones.
"""
import json
import shutil
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM

CORPUS = Path(__file__).parent.parent
ORIGINAL = {"original_max_position_embeddings": 32}
LONG = {"short_factor": [1, 1.1, 1.2, 1.5, 2, 3], "long_factor": [1, 2, 3, 4, 6, 8]}
VARIANTS = {
    "linear": ("llama3", {"rope_scaling": {"type": "linear", "factor": 2.0}}),
    "dynamic": ("llama3", {"rope_scaling": {"rope_type": "dynamic", "factor": 2.0}, "max_position_embeddings": 32}),
    "yarn": ("qwen2", {"rope_scaling": {"type": "yarn", "factor": 4.0, **ORIGINAL}}),
    "yarn with its own gain": ("qwen2", {"rope_scaling": {"type": "yarn", "factor": 4.0, "attention_factor": 1.3, "beta_fast": 4, "beta_slow": 0.5}}),
    "both spellings of RoPE": ("qwen3", {"rope_parameters": {"rope_theta": 500.0}, "rope_scaling": {"type": "linear", "factor": 2.0}}),
    "longrope, long": ("phi3", {"rope_scaling": {"type": "longrope", **LONG}, **ORIGINAL}),
    "longrope, short": ("phi3", {"rope_scaling": {"type": "longrope", **LONG}, "max_position_embeddings": 1024}),
    "Mistral's window": ("mistral", {"sliding_window": 5}),
    "Ministral's windows": ("mistral", {"sliding_window": 5, "layer_types": ["full_attention", "sliding_attention"]}),
    "Mixtral's window": ("mixtral", {"sliding_window": 7, "num_experts_per_tok": 3}),
    "Phi's window": ("phi3", {"sliding_window": 6}),
    "Qwen's window": ("qwen2", {"sliding_window": 4, "use_sliding_window": True, "max_window_layers": 1}),
    "Qwen's unused window": ("qwen2", {"sliding_window": 4, "max_window_layers": 0}),
    "unnormalized experts": ("qwen3-moe", {"norm_topk_prob": False, "sliding_window": 4, "use_sliding_window": True}),
    "exact GELU": ("llama3", {"hidden_act": "gelu"}),
    "GPT-2's scales": ("gpt2", {"scale_attn_weights": False, "scale_attn_by_inverse_layer_idx": True, "activation_function": "relu"}),
    "DeepSeek's choices": ("deepseek-v3", {
        "rope_interleave": False, "n_group": 4, "topk_group": 2, "num_experts_per_tok": 3, "norm_topk_prob": False, "rms_norm_eps": 1e-3,
        "rope_scaling": {"type": "yarn", "factor": 4.0, "mscale": 0.7, "mscale_all_dim": 1.2, **ORIGINAL}}),
    "gpt-oss's defaults": ("gpt-oss", {"rope_parameters": "absent", "layer_types": "absent", "max_position_embeddings": 131072}),
    "Gemma alone": ("gemma3", {
        "model_type": "gemma3_text", "architectures": ["Gemma3ForCausalLM"], "text_config": "absent", "vision_config": "absent",
        "hidden_size": 64, "intermediate_size": 64, "head_dim": 32, "num_attention_heads": 2, "num_key_value_heads": 1, "num_hidden_layers": 6,
        "vocab_size": 384, "sliding_window": 8, "sliding_window_pattern": 2, "query_pre_attn_scalar": 20, "final_logit_softcapping": 5.0,
        "rope_local_base_freq": 300.0, "rope_scaling": {"rope_type": "linear", "factor": 8.0}}),
    "biases": ("llama3", {"attention_bias": True, "mlp_bias": True}),
    "queries without a latent vector": ("deepseek-v3", {"q_lora_rank": None}),
}


def further_tensors(name, tensors):
    if name == "biases":
        return {key.replace("weight", "bias"): torch.randn(len(value)) / 10 for key, value in tensors.items() if "_proj" in key}
    if name == "queries without a latent vector":
        return {f"model.layers.{layer}.self_attn.q_proj.weight": torch.randn(96, 64) / 10 for layer in range(2)}
    return {}


def measured(folder, ids):
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager")
    sizes = []
    for layer in model.transformer.h if hasattr(model, "transformer") else model.model.layers:
        layer.register_forward_hook(lambda _, __, out: sizes.append((out[0] if isinstance(out, tuple) else out).pow(2).mean().sqrt().item()))
    with torch.no_grad():
        logits = model(torch.tensor([ids])).logits[0]
    losses = torch.nn.functional.cross_entropy(logits[:-1], torch.tensor(ids[1:]), reduction="none")
    return logits, {"layerRms": sizes, "tokenLosses": [round(loss, 4) for loss in losses.tolist()]}


def main():
    torch.manual_seed(0)
    cases = []
    for name, (family, changes) in VARIANTS.items():
        source = CORPUS / "families" / family
        probe = json.loads((source / "expected.json").read_text())["probe"]
        config = json.loads((source / "model/config.json").read_text()) | changes
        tensors = {key: value for file in sorted(source.glob("model/*.safetensors")) for key, value in load_file(file).items()}
        further = {key: value.bfloat16() for key, value in further_tensors(name, tensors).items()}
        shard = f"{name.split()[0]}.safetensors" if further else None
        if further:
            save_file(further, CORPUS / "probe" / shard)
        if name == "Gemma alone":
            tensors = {key.removeprefix("language_model."): value for key, value in tensors.items() if key.startswith("language_model.")}
        with tempfile.TemporaryDirectory() as folder:
            save_file(tensors | further, f"{folder}/model.safetensors")
            Path(folder, "config.json").write_text(json.dumps({key: value for key, value in config.items() if value != "absent"}))
            cases.append({"name": name, "family": family, "changes": changes, "shard": shard, **measured(folder, probe["ids"])[1]})

    # Two models, for the figures of a pair.
    source = CORPUS / "families/llama3"
    ids = json.loads((source / "expected.json").read_text())["probe"]["ids"]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(source / "model", folder, dirs_exist_ok=True)
        Path(folder, "config.json").write_text(json.dumps(json.loads((source / "model/config.json").read_text()) | VARIANTS["linear"][1]))
        a, b = (measured(one, ids)[0][:-1].log_softmax(-1) for one in (source / "model", folder))
    top = a[-1].exp().topk(5)
    pair = {
        "klDivergence": (a.exp() * (a - b)).sum(-1).mean().item(),
        "topAgreement": (a.argmax(-1) == b.argmax(-1)).double().mean().item(),
        "lastLikeliest": {"ids": top.indices.tolist(), "probabilities": top.values.tolist()},
    }
    (CORPUS / "probe/variants.json").write_text(json.dumps({"cases": cases, "pair": pair}) + "\n")


main()
