"""Makes tokenizers/byte-level, and says how the tokenizers library cuts and spells. Needs tokenizers."""

import json
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

FOLDER = Path(__file__).resolve().parent.parent / "tokenizers" / "byte-level"
WORDS = ["café", "你好", "Привет"]
SENTENCE = "Привет, café noir 你好<|tool|>"

tokenizer = Tokenizer(models.BPE())
tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
tokenizer.decoder = decoders.ByteLevel()
texts = [form for word in WORDS for form in (word, f" {word}")] + ["cafés", "Café"]
tokenizer.train_from_iterator(texts, trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False))
tokenizer.add_special_tokens(["<|end|>", "<|tool|>"])
FOLDER.mkdir(parents=True, exist_ok=True)
tokenizer.save(str(FOLDER / "tokenizer.json"), pretty=False)
expected = {
    "size": tokenizer.get_vocab_size(),
    "ids": {text: tokenizer.encode(text).ids for text in [*texts, "<|tool|>", "\n"]},
    "sentence": {"text": SENTENCE, "ids": tokenizer.encode(SENTENCE).ids},
}
(FOLDER / "expected.json").write_text(json.dumps(expected, ensure_ascii=False) + "\n")
