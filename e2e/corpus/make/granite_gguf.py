"""Writes families/granite.gguf: Llama's first Q and K as llama.cpp's converter wrote them, under Granite's architecture.

The converter's Granite is a subclass of its Llama, and reorders the same rows.
"""

from pathlib import Path

import gguf

families = Path(__file__).parent.parent / "families"
llama = gguf.GGUFReader(families / "llama3/gguf/tiny-bf16.gguf")
writer = gguf.GGUFWriter(families / "granite.gguf", "granite")
writer.add_head_count(llama.fields["llama.attention.head_count"].contents())
writer.add_head_count_kv(llama.fields["llama.attention.head_count_kv"].contents())
for tensor in llama.tensors:
    if tensor.name in ("blk.0.attn_q.weight", "blk.0.attn_k.weight"):
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
