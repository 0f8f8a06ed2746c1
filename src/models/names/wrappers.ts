/** What training frameworks put before a model's own names. */
const OUTER =
  /^(?:(?:arg|aux):|(?:state_dict|model_state_dict|base_model|model|module|net|network|transformer|_orig_mod)\.)+/;
/** These wrap any part of a model. */
const INNER = /(?<=^|\.)(?:_orig_mod|_fsdp_wrapped_module|_checkpoint_wrapped_module|base_layer)\./g;

export function withoutWrappers(name: string): string {
  return name.replace(INNER, '').replace(OUTER, '');
}
