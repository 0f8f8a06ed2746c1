export interface Token {
  id: number;
  /** As people read it. A byte that is no whole character is such as `<0xE6>`. */
  text: string;
  /** As the vocabulary spells it. */
  stored: string;
}

export interface TokenSearch {
  /** The file that has the vocabulary. */
  source: string;
  /** The first of `total`. One that is exactly the text, or has it as its id, comes first. */
  matches: Token[];
  total: number;
  /** The text as the tokenizer cuts it, without the special tokens that go around it. */
  cut?: Token[];
  /** Why there is no `cut`. */
  whyUncut?: string;
  /** The weight that has a row for each token, its axis of tokens, and the length of that. */
  embedding?: { name: string; axis: number; rows: number };
}
