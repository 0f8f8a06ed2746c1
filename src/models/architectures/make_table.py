"""Writes table.json: for each model class of Transformers, the names that it always needs.

Each model is built on the meta device, at its default size and then smaller, with each setting varied that building it
reads. A name is required only if every variant has it. From the project's root, with transformers and torch installed:

    python src/models/architectures/make_table.py [MODEL_TYPE...]
"""

import itertools
import json
import os
import re
import sys
import warnings
from collections import defaultdict
from pathlib import Path

os.environ["HF_HUB_OFFLINE"] = "1"

import torch
import transformers
from transformers.core_model_loading import revert_weight_conversion
from transformers.models.auto import modeling_auto as auto

TABLE = Path(__file__).with_name("table.json")
MAPPINGS = [
    auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
    auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    auto.MODEL_FOR_SPEECH_SEQ_2_SEQ_MAPPING_NAMES,
]
DEPTH = re.compile(r"(num_(hidden_|decoder_|encoder_)?layers|n_layers?|depth|(en|de)coder_layers)$")
# Numbers that choose a kind of layer, where the others only give it a size.
CHOICE = re.compile(r"rank|expert|dense|moe|shared|interval|freq|period|offset|step|every|start_index|layer_idx|per_layer")
# Settings that are read while building, and change no name.
IDLE = re.compile(r"^_|act(ivation)?(_f\w+)?$|dtype|model_type|rope|use_cache|^output_|return_dict|problem_type|architectures|init|_ids?$")
NUMBER = re.compile(r"(?<![^.])\d+(?![^.])")
TIE = "tie_word_embeddings"


def configs_in(config, path=""):
    yield path, config
    for key, value in vars(config).items():
        if isinstance(value, transformers.PreTrainedConfig):
            yield from configs_in(value, f"{path}{key}.")


def settings_of(config):
    return {path + key: value for path, own in configs_in(config) for key, value in vars(own).items()}


def make_config(kind, changes):
    config = transformers.AutoConfig.for_model(kind)
    owners = dict(configs_in(config))
    for path, value in changes.items():
        key = path.rpartition(".")[2]
        setattr(owners[path.removesuffix(key)], key, value)
    return config


def build(name, config, reads=None):
    """`reads` gets each setting that the model asks for."""
    original = transformers.PreTrainedConfig.__getattribute__

    def noting(self, key):
        reads.add(key)
        reads.add(original(self, "attribute_map").get(key, key))
        return original(self, key)

    if reads is not None:
        transformers.PreTrainedConfig.__getattribute__ = noting
    try:
        with torch.device("meta"):
            return getattr(transformers, name)(config)
    finally:
        transformers.PreTrainedConfig.__getattribute__ = original


def other_values(key, value):
    if isinstance(value, bool):
        return [not value]
    if value is None:
        return [True, 2]
    return [other for other in (None, 0, 1, 2) if other != value] if isinstance(value, int) and CHOICE.search(key) else []


class Variant:
    """What one build stores."""

    def __init__(self, model, reverted):
        self.settings = settings_of(model.config)
        state = model.state_dict()
        self.tied = dict(model.all_tied_weights_keys)
        key = tuple(state)
        if key not in reverted:
            stored = revert_weight_conversion(model, dict(state))
            loaded_of = {id(values): name for name, values in state.items()}
            reverted[key] = list(stored), {loaded_of[id(values)]: name for name, values in stored.items() if id(values) in loaded_of}
        self.names, self.stored = reverted[key]
        optional = "|".join(["pooler", *(model._keys_to_ignore_on_load_missing or [])])
        parameters = {name for name, _ in model.named_parameters(remove_duplicate=False)}
        self.needed = {self.stored[name] for name in parameters if name in self.stored and not re.search(optional, name)}
        self.loaded = set(state)


def variants_of(kind, name):
    reads, reverted = set(), {}
    model = build(name, make_config(kind, {}), reads)
    variants = [Variant(model, reverted)]
    settings = {path: value for path, value in variants[0].settings.items() if path.rpartition(".")[2] in reads}

    def add(changes):
        try:
            variants.append(Variant(build(name, make_config(kind, changes)), reverted))
            return True
        except Exception:
            return False  # Many combinations of settings make no model.

    # Each stack gets a length of its own, which tells what setting gives it.
    depths = [path for path, value in settings.items() if DEPTH.search(path) and type(value) is int]
    small = {path: 2 + at for at, path in enumerate(depths)}
    if not add(small):
        small = {path: value for path, value in small.items() if add({path: value})}
    varied = {path: value for path, value in settings.items() if isinstance(value, bool) or not IDLE.search(path.rpartition(".")[2])}
    for path, value in varied.items():
        for other in other_values(path, value):
            add(small | {path: other})
    switches = [path for path, value in varied.items() if isinstance(value, bool) and re.search("bias|norm", path)]
    for pair in itertools.combinations(switches, 2):
        if pair[0].rpartition(".")[0] == pair[1].rpartition(".")[0]:
            add(small | {path: not settings[path] for path in pair})
    for is_tied in (True, False):
        add(small | {path + TIE: is_tied for path, _ in configs_in(model.config)})
    assumed = {path: value for path, value in varied.items() if isinstance(value, str)}
    return model, variants, depths, assumed


def pattern(name):
    return NUMBER.sub("#", name)


def required_in(variant):
    """The names outside any stack, those that every layer of a stack has, and each stack's length."""
    layers, having = defaultdict(set), defaultdict(set)
    for name in variant.names:
        if number := NUMBER.search(name):
            stack = name[: number.start()]
            layers[stack].add(int(number[0]))
            if name in variant.needed:
                having[stack, name[number.end() :]].add(int(number[0]))
    everywhere = {f"{stack}#{rest}" for (stack, rest), own in having.items() if own == layers[stack] and "experts" not in rest}
    lengths = {stack: len(own) for stack, own in layers.items() if max(own) == len(own) - 1}
    return {name for name in variant.needed if not NUMBER.search(name)} | everywhere, lengths


def braces(names):
    """`a.{b,c}` for `a.b` and `a.c`."""
    groups = defaultdict(list)
    for name in sorted(names):
        first, dot, rest = name.partition(".")
        groups[first + dot].append(rest)
    by_rest = defaultdict(list)
    for first, rests in groups.items():
        by_rest[f".{braces(rests)}" if first.endswith(".") else ""].append(first.rstrip("."))
    wrap = lambda items: items[0] if len(items) == 1 else "{" + ",".join(items) + "}"
    return wrap([wrap(firsts) + rest for rest, firsts in by_rest.items()]) if names else ""


def renamings(variants):
    """The beginnings in which loaded names differ from stored ones."""
    pairs = set()
    for loaded, stored in {(pattern(a), pattern(b)) for variant in variants for a, b in variant.stored.items() if a != b}:
        a, b = loaded.split("."), stored.split(".")
        while len(a) > 1 and len(b) > 1 and a[-1] == b[-1]:
            a.pop(), b.pop()
        pairs.add((".".join(a), ".".join(b)))
    return sorted(pairs)


def entry_of(kind, name):
    model, variants, depths, assumed = variants_of(kind, name)
    results = [required_in(variant) for variant in variants]
    required = set.intersection(*(names for names, _ in results))
    stacks = {}
    for stack in {name.partition("#")[0] for name in required if "#" in name}:
        for path in depths:
            if all(lengths.get(stack) == variant.settings.get(path) for variant, (_, lengths) in zip(variants, results)):
                stacks.setdefault(stack, path)
    required = {name for name in required if "#" not in name or name.partition("#")[0] in stacks}

    def ties(variant):
        return {variant.stored.get(a, a): variant.stored.get(b, b) for a, b in variant.tied.items()}

    tied = {a: b for variant in variants for a, b in ties(variant).items()}
    untied = [variant for variant in variants if not any(value is True for path, value in variant.settings.items() if path.endswith(TIE))]
    head = next((a for a, b in tied.items() if a in required and re.search(r"(lm_head|embed_out|output|proj_out|decoder)\.weight$", a)), None)
    if not untied or any(head in ties(variant) for variant in untied):
        head = None
    required -= {own for pair in tied.items() for one in pair for own in (one, pattern(one))} - ({head, tied[head]} if head else set())
    known = {pattern(name) for variant in variants for name in [*variant.names, *variant.loaded - set(variant.stored)]}
    entry = {
        "base": model.base_model_prefix,
        "required": braces(required),
        "optional": braces(known - required),
        "stacks": dict(sorted(stacks.items())),
        "head": head and [head, tied[head]],
        "tiesByDefault": any(value is True for path, value in variants[0].settings.items() if path.endswith(TIE)),
        "tied": sorted({(a, b) for a, b in tied.items() if not NUMBER.search(a + "." + b)}),
        "renamed": renamings(variants),
        "assumes": assumed,
    }
    return {key: value for key, value in entry.items() if value}


def main():
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    # Only names matter, so the time of initializing is saved.
    transformers.PreTrainedModel.initialize_weights = lambda *_, **__: None
    for module in (torch.nn.Linear, torch.nn.Embedding, torch.nn.LayerNorm, torch.nn.modules.conv._ConvNd):
        module.reset_parameters = lambda _: None
    wanted = sys.argv[1:]
    table = json.loads(TABLE.read_text()) if wanted and TABLE.exists() else {}
    for kind, name in sorted({pair for mapping in MAPPINGS for pair in mapping.items()}):
        if (wanted and kind not in wanted) or not isinstance(name, str):
            continue
        try:
            table[f"{kind} {name}"] = entry_of(kind, name)
        except Exception as error:
            print(f"{name} is left out: {str(error).splitlines()[0][:100] if str(error) else type(error)}", file=sys.stderr)
    lines = [f"{json.dumps(key)}:{json.dumps(entry, separators=(',', ':'))}" for key, entry in sorted(table.items())]
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


main()
