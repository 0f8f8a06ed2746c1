"""Adds archives to misidentified/, which tensorflow_bundle_cases.py makes afresh."""

import shutil
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent

for kind in ("tar", "gztar", "bztar", "xztar", "zip"):
    shutil.make_archive(str(CORPUS / "misidentified" / "model"), kind, CORPUS / "made" / "gguf-big-endian", "model.gguf")
