"""What the sample scripts share. Importing it also lets them import the corpus's scripts."""

import json
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "public" / "samples"
ORDER = ["run", "repair", "probe", "sharded", "diverged", "two-steps", "quantized", "tf-v1", "lamp", "recordio"]
MAX_BYTES = 600_000

sys.dont_write_bytecode = True
sys.path.append(str(ROOT / "e2e" / "corpus" / "make"))


def empty_folder(id):
    folder = SAMPLES / id
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def publish(id, title, about, **extras):
    """Lists the sample in index.json, which the empty page fetches.

    `tab` is the view to start on, and `compare` names the files that make up a second checkpoint.
    """
    files = sorted(file for file in (SAMPLES / id).rglob("*") if file.is_file())
    size = sum(file.stat().st_size for file in files)
    assert size < MAX_BYTES, f"{id} takes {size} bytes"
    index = SAMPLES / "index.json"
    entries = {entry["id"]: entry for entry in json.loads(index.read_text())} if index.exists() else {}
    paths = [file.relative_to(SAMPLES / id).as_posix() for file in files]
    names = [path for path in paths if path not in extras.get("compare", [])]
    entries[id] = {"id": id, "title": title, "about": about, "files": names, **extras}
    index.write_text(json.dumps([entries[id] for id in ORDER if id in entries], indent=2) + "\n")
    print(f"{id}: {len(files)} files, {size} bytes")
