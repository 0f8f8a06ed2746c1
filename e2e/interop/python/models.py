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


if __name__ == "__main__":
    serve(train_adapter, gap_to_trained, dtype_as_loaded, gap_to_quantized, gap_to_weights, gaps_to_adapted, make_fp8, make_adapter)
