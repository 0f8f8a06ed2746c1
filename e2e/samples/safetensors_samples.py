"""Makes the safetensors samples, which are copies of corpus cases."""

import shutil
from pathlib import Path

from sample_folder import empty_folder, publish

MADE = Path(__file__).parent.parent / "corpus" / "made"


def fill(id, files):
    folder = empty_folder(id)
    for name, source in files.items():
        shutil.copyfile(source, folder / name)


def model(case):
    return MADE / f"safetensors-{case}" / "model.safetensors"


fill("sharded", {path.name: path for path in (MADE / "safetensors-sharded").glob("model*")})
publish("sharded", "Sharded safetensors", "A bfloat16 transformer in 3 shards, with its index")

fill("diverged", {"diverged.safetensors": model("diverged")})
publish("diverged", "A diverged run", "NaN, Inf, an outlier and a dead layer: find them", tab="health")

fill("two-steps", {f"step-{step}.safetensors": model(f"step-{step}") for step in (100, 200)})
publish("two-steps", "Compare two steps", "What 100 more steps of training changed", compare=["step-200.safetensors"])
