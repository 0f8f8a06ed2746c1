"""The folder of images that e2e/released packs. Usage: released_images.py FOLDER"""
import sys
from pathlib import Path

from PIL import Image

for name, colour in {"cat/a.png": "red", "cat/b.jpg": "green", "dog/c.png": "blue"}.items():
    path = Path(sys.argv[1], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (4, 3), colour).save(path)
