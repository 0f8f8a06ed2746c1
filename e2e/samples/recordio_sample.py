"""Makes public/samples/recordio: drawn JPEGs in five classes, written by dmlc and laid out as im2rec.py does.

Needs what corpus/make/recordio_cases.py needs.
"""

import colorsys
import io

from sample_folder import empty_folder, publish

import numpy as np
from PIL import Image, ImageDraw
from recordio_cases import pack, read, write

SIDE, OVERSAMPLING = 96, 4
TURN = np.linspace(0, 2 * np.pi, 240, endpoint=False)


def polar(radii, angles):
    return radii * np.exp(1j * angles)


# Each class's number of images, and its outline in the complex plane.
CLASSES = {
    "flower": (42, polar(0.45 + 0.55 * np.abs(np.cos(3 * TURN)) ** 0.7, TURN)),
    "star": (31, polar(np.tile([1.05, 0.45], 5), TURN[::24] - np.pi / 2)),
    "heart": (23, np.sin(TURN) ** 3
              - 1j * sum(weight * np.cos(n * TURN) for n, weight in enumerate([0.1, 0.8, -0.3, -0.13, -0.06]))),
    "gear": (15, polar(0.85 + 0.13 * np.clip(3 * np.cos(10 * TURN), -1, 1), TURN)),
    "moon": (9, np.where(np.cos(TURN) > 0, -0.35, 1) * np.cos(TURN) + 0.4 + 1j * np.sin(TURN)),
}


def colour(hue, lightness, saturation):
    return tuple(round(255 * part) for part in colorsys.hls_to_rgb(hue % 1, lightness, saturation))


def picture(rng, outline):
    side, hue = SIDE * OVERSAMPLING, rng.random()
    ends = [Image.new("RGB", (side, side), tone) for tone in (colour(hue, 0.48, 0.7), colour(hue + 0.12, 0.24, 0.65))]
    image = Image.composite(*ends, Image.linear_gradient("L").resize((side, side)))
    centre = complex(*rng.uniform(0.44, 0.56, 2))
    points = side * (centre + outline * polar(rng.uniform(0.26, 0.38), rng.uniform(-0.5, 0.5)))
    for shift, fill in (side * (0.015 + 0.025j), colour(hue, 0.14, 0.6)), (0, colour(hue + 0.5, 0.8, 0.95)):
        ImageDraw.Draw(image).polygon([(point.real, point.imag) for point in points + shift], fill)
    encoded = io.BytesIO()
    image.resize((SIDE, SIDE), Image.LANCZOS).save(encoded, "JPEG", quality=65, optimize=True)
    return encoded.getvalue()


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    images = [(label, f"{name}/{name}_{number:03}.jpg", picture(rng, outline))
              for label, (name, (count, outline)) in enumerate(CLASSES.items()) for number in range(count)]
    rows = [(id, *images[id]) for id in rng.permutation(len(images)).tolist()]
    payloads = [pack(label, id, content) for id, label, _, content in rows]

    path = empty_folder("recordio") / "shapes.rec"
    offsets, _ = write(path, payloads)
    path.with_suffix(".idx").write_text("".join(f"{id}\t{at}\n" for (id, *_), at in zip(rows, offsets)))
    path.with_suffix(".lst").write_text("".join(f"{id}\t{label:f}\t{name}\n" for id, label, name, _ in rows))
    assert [record.payload for record in read(path)[0]] == payloads
    publish("recordio", "RecordIO", f"{len(images)} JPEG images in {len(CLASSES)} classes, with an index and a list")
