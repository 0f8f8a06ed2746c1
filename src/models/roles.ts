// What a tensor is for, going by the names that frameworks give.

const OPTIMIZER_STATE = [
  // TensorFlow's Saver: a slot is named after its variable, and the step's own values stand alone.
  /\/(Adam|AdamW|Adamax|Nadam|LAMB|Momentum|RMSProp|Adagrad|Adadelta|Ftrl)(_\d+)?$/,
  /(^|\/)beta[12]_power(_\d+)?$/,
  /\/adam_[mv]$/,
  /\/\.OPTIMIZER_SLOT\//,
  // Keras, lamp and PyTorch keep it under a key of its own.
  /(^|[./])(opt|optim|optimizers?|optimi[sz]er_?state(s|_dict)?|opt_state)[./]/i,
  /[./](exp_avg|exp_avg_sq|max_exp_avg_sq|momentum_buffer|square_avg)$/,
];

export function isOptimizerState(name: string): boolean {
  return OPTIMIZER_STATE.some((pattern) => pattern.test(name));
}

/** Attention masks are full of zeros, ones, -Inf or the lowest float. GPT-2 and its heirs call theirs a bias. */
export function isMask(name: string): boolean {
  return /mask|causal|tril|(^|[./])(attn|attention)[./]bias$/i.test(name);
}

/** Counters, running statistics and tables that are computed, not learned. */
export function isBookkeeping(name: string): boolean {
  return /(step|iterations?|epoch|num_batches_tracked|loss_scale|(running|moving)_(mean|var|variance)|(min|max)_val|inv_freq|(cos|sin)_cached|position_ids)s?($|[./:])/i.test(
    name,
  );
}

/** Weights that start at zero by design, and stay there until they are trained. */
export function startsAtZero(name: string): boolean {
  return /bias|beta|lora_(B|up)|zero_conv/i.test(name);
}

export function isNormScale(name: string): boolean {
  return /norm|gamma|(^|[./_])(ln|bn)/i.test(name);
}

/** A vector under such a name multiplies its input, so all zeros silence it. */
export function multiplies(name: string): boolean {
  return /(weight|kernel|gamma|scale)s?$/i.test(name);
}
