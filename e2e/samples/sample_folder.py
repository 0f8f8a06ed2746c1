"""What the sample scripts share. Importing it also lets them import the corpus's scripts."""

import json
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "public" / "samples"
ORDER = ["tf-v1", "lamp", "recordio"]
MAX_BYTES = 400_000

sys.dont_write_bytecode = True
sys.path.append(str(ROOT / "e2e" / "corpus" / "make"))


def empty_folder(id):
    folder = SAMPLES / id
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def publish(id, title, about):
    """Lists the sample in index.json, which the empty page fetches."""
    files = sorted((SAMPLES / id).iterdir())
    size = sum(file.stat().st_size for file in files)
    assert size < MAX_BYTES, f"{id} takes {size} bytes"
    index = SAMPLES / "index.json"
    entries = {entry["id"]: entry for entry in json.loads(index.read_text())} if index.exists() else {}
    entries[id] = {"id": id, "title": title, "about": about, "files": [file.name for file in files]}
    index.write_text(json.dumps([entries[id] for id in ORDER if id in entries], indent=2) + "\n")
    print(f"{id}: {len(files)} files, {size} bytes")
