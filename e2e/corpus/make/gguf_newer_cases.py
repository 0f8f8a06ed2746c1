"""Makes made/gguf-fp4 and made/gguf-big-endian. Needs gguf 0.19 or later, numpy and ml_dtypes."""

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type

import describe
from gguf_cases import ORACLE, ORIGIN, entry, fresh, write


def finish(folder, writer, about, **content):
    write(writer)
    tensors = [entry(tensor) for tensor in gguf.GGUFReader(folder / "model.gguf").tensors]
    describe.write_expected(folder, about=about, origin=ORIGIN, oracle=ORACLE, open=["model.gguf"], format="gguf",
                            tensors=tensors, **content)


def fp4(random):
    folder = fresh("fp4")
    writer = gguf.GGUFWriter(folder / "model.gguf", "test")
    values = random.standard_normal((4, 96), dtype=np.float32) * 0.05
    writer.add_tensor("mxfp4", gguf.quants.quantize(values, Type.MXFP4), raw_dtype=Type.MXFP4)
    for kind, scales in ((Type.MXFP4, 1), (Type.NVFP4, 4)):
        blocks = random.integers(0, 256, (256 // scales, gguf.GGML_QUANT_SIZES[kind][1]), dtype=np.uint8)
        blocks[:, :scales] = np.arange(256).reshape(-1, scales)
        writer.add_tensor(f"{kind.name.lower()}.every_scale", blocks, raw_dtype=kind)
    finish(folder, writer, "MXFP4 and NVFP4, with every scale: subnormal ones, and those that overflow.")


def big_endian(random):
    folder = fresh("big-endian")
    writer = gguf.GGUFWriter(folder / "model.gguf", "test", endianess=gguf.GGUFEndian.BIG)
    writer.add_custom_alignment(64)
    writer.add_array("test.scores", [0.5, -2.0])
    writer.add_int64("test.int64", -2)
    for name in ("float16", "float32", "float64", "int8", "int16", "int32", "int64"):
        writer.add_tensor(name, (random.standard_normal((3, 5)) * 40).astype(name))
    metadata = {"general.alignment": 64, "test.scores": [0.5, -2.0], "test.int64": "-2"}
    finish(folder, writer, "A big-endian file, aligned to 64 bytes.", metadata=metadata)


if __name__ == "__main__":
    fp4(np.random.default_rng(1))
    big_endian(np.random.default_rng(2))
