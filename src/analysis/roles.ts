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
