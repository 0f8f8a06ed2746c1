/** What training frameworks put before a model's own names. */
const OUTER = /^(?:(?:arg|aux):|(?:state_dict|model_state_dict|base_model|model|module|net|network|transformer)\.)+/;
/** torch.compile, FSDP and activation checkpointing wrap any part of a model. */
const INNER = /(?<=^|[./])(?:_orig_mod|_fsdp_wrapped_module|_checkpoint_wrapped_module|_fpw_module)[./]/g;
const PEFT_LAYER = /(?<=^|\.)base_layer\./g;

/** Strips only what can never be a model's own name. */
export function withoutInnerWrappers(name: string): string {
  return name.replace(INNER, '');
}

export function withoutWrappers(name: string): string {
  return withoutInnerWrappers(name).replace(PEFT_LAYER, '').replace(OUTER, '');
}
