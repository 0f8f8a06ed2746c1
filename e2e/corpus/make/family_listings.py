"""Writes families/listings.json: the configs, names and shapes of tiny models that Transformers saved, and of what
llama.cpp's converter made of them. Give it the folder that holds a folder for each family."""

import json
import sys
from pathlib import Path

import gguf
from safetensors import safe_open

listings = {}
for case in sorted(Path(sys.argv[1]).iterdir()):
    tensors = {}
    for path in (case / "model").glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            tensors |= {name: file.get_slice(name).get_shape() for name in file.keys()}
    listings[case.name] = {"config": json.loads((case / "model/config.json").read_text()), "tensors": tensors}
    for path in case.glob("gguf/*.gguf"):
        reader = gguf.GGUFReader(path)
        metadata = {key: field.contents() for key, field in reader.fields.items() if not key.startswith(("tokenizer.", "GGUF."))}
        listings[f"{case.name} in GGUF"] = {"metadata": metadata, "tensors": {one.name: one.shape.tolist()[::-1] for one in reader.tensors}}
lines = [f"{json.dumps(name)}: {json.dumps(listing)}" for name, listing in listings.items()]
(Path(__file__).parent.parent / "families/listings.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
