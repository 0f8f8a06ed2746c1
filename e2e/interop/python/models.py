"""Loads folders with Transformers, and holds their logits against those of the libraries' own models."""

from pathlib import Path

import models_common as common  # first, as it sets HF_HUB_OFFLINE
import peft
import safetensors.torch
import torch
import transformers
from serve import serve

Model = transformers.AutoModelForCausalLM


def load(folder, **options):
    model, info = Model.from_pretrained(folder, output_loading_info=True, **{"dtype": torch.float32, **options})
    assert not any(info.values()), info
    return model


def gap(found, right):
    """The greatest difference between the logits, as a share of the greatest logit."""
    tokens = torch.arange(found.config.vocab_size - 1, -1, -3)[None, :12]
    with torch.no_grad():
        ours, theirs = (model.eval()(tokens).logits.float() for model in (found, right))
    return float((ours - theirs).abs().max() / theirs.abs().max())


def gap_between(folder, other):
    return gap(load(folder), load(other))


def dtype_as_loaded(folder):
    return str(load(folder, dtype="auto").dtype)


def gap_to_quantized(folder, source):
    """Of the schemes, Transformers runs only FP8 without a further library."""
    return gap(load(folder), Model.from_pretrained(source, dtype=torch.float32))


def gap_to_weights(folder, source, weights):
    """`weights` were dequantized by the scheme's own library, and go into a model made from the source's config."""
    config = transformers.AutoConfig.from_pretrained(source)
    del config.quantization_config
    right = Model.from_config(config, dtype=torch.float32)
    stored = safetensors.torch.load_file(Path(source) / "model.safetensors") | safetensors.torch.load_file(weights)
    right.load_state_dict({name: stored[name] for name in right.state_dict()})
    return gap(load(folder), right)


def gaps_to_adapted(folder, base, adapter):
    """To PEFT's model with the adapter not merged, and to the base alone."""
    found, plain, resized = load(folder), load(base), load(base)
    for model in plain, resized:
        model.resize_token_embeddings(found.config.vocab_size, mean_resizing=False)
    return [gap(found, peft.PeftModel.from_pretrained(resized, adapter)), gap(found, plain)]


def make_fp8(folder):
    """In whole blocks: on a processor, Transformers takes the block size from the scales' shape and not from the config."""
    folder = Path(folder)
    sizes = dict(hidden_size=256, intermediate_size=384, num_hidden_layers=1, vocab_size=40, head_dim=64)
    common.tiny("llama", 6, **sizes).save_pretrained(folder)
    state = safetensors.torch.load_file(folder / "model.safetensors")
    for name in [name for name in state if name.endswith("_proj.weight")]:
        state[name + "_scale_inv"] = torch.rand([length // 128 for length in state[name].shape]) / 100
        state[name] = (state[name] * 200).to(torch.float8_e4m3fn)
    safetensors.torch.save_file(state, folder / "model.safetensors", {"format": "pt"})
    common.edit_json(folder / "config.json", quantization_config={"quant_method": "fp8", "weight_block_size": [128, 128]})


def make_adapter(folder, tied, added_tokens, settings):
    folder = Path(folder)
    sizes = dict(hidden_size=24, intermediate_size=40, num_hidden_layers=2, vocab_size=40)
    common.tiny("llama", 5, tie_word_embeddings=tied, attention_bias=True, **sizes).save_pretrained(folder / "base")
    base = load(folder / "base")
    base.resize_token_embeddings(40 + added_tokens, mean_resizing=False)
    model = peft.get_peft_model(base, peft.LoraConfig(r=5, lora_alpha=7, **settings))
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.requires_grad:
                parameter += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder / "adapter")


SMALL = dict(vocab_size=40, hidden_size=16, intermediate_size=24, num_hidden_layers=1, num_attention_heads=2, initializer_range=0.3)
DECODER = SMALL | dict(num_key_value_heads=2, pad_token_id=0)
TOWER = SMALL | dict(model_type="clip_vision_model", image_size=28, patch_size=14)
SEQ2SEQ = {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in dict(layers=1, attention_heads=2, ffn_dim=24).items()}
BASES = {
    "LlamaForCausalLM": DECODER,
    "MixtralForCausalLM": DECODER | dict(num_local_experts=4),
    "Starcoder2ForCausalLM": DECODER,
    "GPT2LMHeadModel": dict(vocab_size=40, n_embd=16, n_layer=1, n_head=2, initializer_range=0.3),
    "LlavaForConditionalGeneration": dict(text_config=DECODER | dict(model_type="llama"), vision_config=TOWER),
    "BartForConditionalGeneration": SEQ2SEQ | dict(vocab_size=40, d_model=16, init_std=0.3),
}
TOKENS = torch.tensor([[1, 5, 7, 9, 2]])


def train_adapter(folder, base_class, trained_class, added_tokens, settings):
    """Saves a base and an adapter, and the logits that PEFT gives with the two."""
    folder, kind = Path(folder), getattr(transformers, base_class)
    torch.manual_seed(0)
    base = kind(kind.config_class(**BASES[base_class]))
    getattr(base, "final_logits_bias", torch.empty(0)).normal_()
    base.save_pretrained(folder / "base")
    model = getattr(transformers, trained_class).from_pretrained(folder / "base", num_labels=3)
    model.resize_token_embeddings(40 + added_tokens, mean_resizing=False)
    model = peft.get_peft_model(model, peft.LoraConfig(r=4, lora_alpha=8, **settings)).eval()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.2 * torch.randn_like(parameter) * parameter.requires_grad
        torch.save(model(input_ids=TOKENS).logits, folder / "logits.pt")
    model.save_pretrained(folder / "adapter")


def gap_to_trained(merged, folder):
    """The merged folder is loaded as the class that its own config names."""
    (name,) = transformers.AutoConfig.from_pretrained(merged).architectures
    model, info = getattr(transformers, name).from_pretrained(merged, output_loading_info=True)
    assert not any(info.values()), info
    right = torch.load(Path(folder) / "logits.pt")
    with torch.no_grad():
        return float((model.eval()(input_ids=TOKENS).logits - right).abs().max() / right.abs().max())


def pack(codes, order=range(8)):
    """Eight codes of 4 bits to a word, along the last axis."""
    fields = codes.unflatten(-1, (-1, 8))[..., list(order)]
    return (fields << 4 * torch.arange(8)).sum(-1).to(torch.int32)


def as_awq(model, state):
    """As AutoAWQ's WQLinear_GEMM and ScaledActivation."""
    mlp, path = model.model.layers[0].mlp, "model.layers.0.mlp"
    codes, zeros, scales = torch.randint(16, (24, 16)), torch.randint(16, (3, 16)), torch.rand(3, 16) / 9
    mlp.c_proj.weight.copy_(((codes - zeros.repeat_interleave(8, 0)) * scales.repeat_interleave(8, 0)).T)
    divisors = 0.5 + 2 * torch.rand(24)
    mlp.act.register_forward_hook(lambda _, __, output: output / divisors)
    order = [0, 2, 4, 6, 1, 3, 5, 7]
    del state[f"{path}.c_proj.weight"]
    parts = {"c_proj.qweight": pack(codes, order), "c_proj.qzeros": pack(zeros, order), "c_proj.scales": scales, "act.scales": divisors}
    state |= {f"{path}.{name}": values for name, values in parts.items()}
    return dict(quantization_config=dict(quant_method="awq", bits=4, group_size=8))


def as_int8(model, state):
    """Transformers transposes a Conv1D before bitsandbytes quantizes it."""
    for path, module in model.named_modules():
        if isinstance(module, transformers.pytorch_utils.Conv1D):
            greatest = module.weight.T.abs().amax(1)
            codes = (module.weight.T * 127 / greatest[:, None]).round()
            module.weight.copy_((codes * greatest[:, None] / 127).T)
            state |= {f"{path}.weight": codes.to(torch.int8).contiguous(), f"{path}.SCB": greatest}
    return dict(quantization_config=dict(quant_method="bitsandbytes", load_in_8bit=True))


def as_mlx(model, state):
    """As mlx-lm's Mixtral, which stacks w1, w2 and w3 under other names."""
    path, experts = "model.layers.0.block_sparse_moe", model.model.layers[0].mlp.experts
    gate, up = experts.gate_up_proj.chunk(2, 1)
    for name, stack in dict(gate_proj=gate, down_proj=experts.down_proj, up_proj=up).items():
        codes, scales = torch.randint(16, stack.shape), torch.rand(*stack.shape[:2], stack.shape[2] // 8) / 9
        stack.copy_((codes - 8) * scales.repeat_interleave(8, 2))
        parts = dict(weight=pack(codes).view(torch.uint32), scales=scales, biases=-8 * scales)
        state |= {f"{path}.switch_mlp.{name}.{part}": values for part, values in parts.items()}
    for name in [name for name in state if ".experts." in name]:
        del state[name]
    return dict(quantization=dict(bits=4, group_size=8))


def quantize(folder, base_class, scheme):
    """Saves a model in a quantizer's layout, and the logits that Transformers gives with the same values."""
    folder, kind = Path(folder), getattr(transformers, base_class)
    torch.manual_seed(0)
    model, file = kind(kind.config_class(**BASES[base_class])).eval(), folder / "model" / "model.safetensors"
    model.save_pretrained(file.parent)
    state = {name: values.clone() for name, values in safetensors.torch.load_file(file).items()}
    with torch.no_grad():
        settings = dict(awq=as_awq, int8=as_int8, mlx=as_mlx)[scheme](model, state)
        torch.save(model(input_ids=TOKENS).logits, folder / "logits.pt")
    safetensors.torch.save_file(state, file, {"format": "mlx" if scheme == "mlx" else "pt"})
    common.edit_json(file.parent / "config.json", **settings)


def make_faint_adapter(folder):
    """Gives the share of the update that PyTorch's bfloat16 keeps, and the relative change that is then written."""
    folder = Path(folder)
    torch.manual_seed(0)
    transformers.LlamaForCausalLM(transformers.LlamaConfig(**DECODER)).bfloat16().save_pretrained(folder / "base")
    model = peft.get_peft_model(load(folder / "base"), peft.LoraConfig(target_modules=["q_proj"]))
    layer = model.base_model.model.model.layers[0].self_attn.q_proj
    with torch.no_grad():
        layer.lora_B["default"].weight.normal_(std=4e-4)
        model.save_pretrained(folder / "adapter")
        before, update = layer.base_layer.weight, layer.get_delta_weight("default")
        written = (before + update).bfloat16().float() - before
        return [float(1 - (written - update).square().sum() / update.square().sum()), float(written.norm() / before.norm())]


if __name__ == "__main__":
    serve(gap_between, quantize, make_faint_adapter, train_adapter, gap_to_trained, dtype_as_loaded, gap_to_quantized, gap_to_weights, gaps_to_adapted, make_fp8, make_adapter)
