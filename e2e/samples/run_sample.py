"""Makes public/samples/run from the corpus's Trainer run, less all that the page does not need to tell its story."""

from sample_folder import ROOT, empty_folder, publish

import shutil

KEPT = ("model.safetensors", "config.json", "trainer_state.json")

if __name__ == "__main__":
    folder = empty_folder("run")
    for step in (ROOT / "e2e" / "corpus" / "made" / "trainer-blow-up" / "run").iterdir():
        (folder / step.name).mkdir()
        for name in KEPT:
            shutil.copy(step / name, folder / step.name)
    publish("run", "A run that breaks", "The loss keeps falling. Which tensor blows up, and when?", tab="history")
