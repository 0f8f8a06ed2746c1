// The `probe` of a report. Its fields are a public interface: see docs/probe.md.

export interface ProbeReport {
  /** Every value is finite, and two models do not diverge. */
  ok: boolean;
  /** `warn` is for what passes and still deserves a look, such as a loss near that of guessing. */
  tone: 'good' | 'warn' | 'bad';
  verdict: string;
  /** What was left out, taken from elsewhere or computed in another way. */
  notes: string[];
  text: string;
  ids: number[];
  /** As people read them. */
  tokens: string[];
  models: ProbedModel[];
  /** This and all below are for two models. It has the layers that both have, and none if their widths differ. */
  layers?: LayerDifference[];
  /** Null where no layer diverges. */
  firstDivergence?: number | null;
  /** Where the difference first passes the tolerance. `shape` is for models of other widths or depths. */
  divergesIn?: 'embedding' | 'attention' | 'mlp' | 'head' | 'shape' | null;
  tolerance?: number;
  embeddingRelativeL2?: number;
  logitsRelativeL2?: number;
  /** Of B from A, in nats, as a mean over the positions. */
  klDivergence?: number;
  /** The share of positions at which both have the same likeliest token. */
  topAgreement?: number;
  /** Whether B's tokenizer gives the same ids. Null if only one of them has a tokenizer that can be used. */
  sameTokens?: boolean | null;
}

export interface ProbedModel {
  name: string;
  architecture: string;
  /** In nats, as a mean over the tokens. */
  loss: number;
  perplexity: number;
  /** The logarithm of the vocabulary's size. */
  guessingLoss: number;
  /** This and `likeliest` have at `i` what the model made of `ids[i + 1]`. */
  tokenLosses: number[];
  likeliest: { id: number; token: string; probability: number }[][];
  /** Of each layer's output, over all positions and before the final norm. */
  layerRms: number[];
  /** The greatest magnitude after each layer's attention or its MLP. */
  layerMax: number[];
  /** What the stored names of each layer's tensors begin with. */
  layerNames: string[];
  /** The first layer whose output is not finite, and the first whose output is past the range of float16. */
  firstNonFinite: number | null;
  firstOverflow: number | null;
}

/** The relative L2 of B's residual stream from A's. */
export interface LayerDifference {
  afterAttention: number;
  /** After the whole layer. */
  relativeL2: number;
}
