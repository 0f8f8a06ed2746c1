// Which of Megatron's several hundred settings change what the model computes. A setting that is off changes nothing.
import type { Metadata, MetadataValue } from '../../core/model/metadata';

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** The only values that Transformers' Llama and its kin compute. Any other is refused. */
const REQUIRED: Record<string, MetadataValue[]> = {
  position_embedding_type: ['rope'],
  normalization: ['RMSNorm'],
  rotary_percent: [1],
  softmax_type: ['vanilla'],
  rope_type: ['rope'],
  moe_router_score_function: ['softmax'],
  moe_router_topk_scaling_factor: [1],
  moe_router_load_balancing_type: ['aux_loss', 'seq_aux_loss', 'global_aux_loss', 'none'],
};

/** These go into config.json. */
const READ = words(`
  num_layers hidden_size ffn_hidden_size num_attention_heads kv_channels group_query_attention num_query_groups
  max_position_embeddings norm_epsilon layernorm_epsilon rotary_base use_rope_scaling rope_scaling rope_scaling_factor
  untie_embeddings_and_output_weights share_embeddings_and_output_weights vocab_size padded_vocab_size add_bias_linear
  add_qkv_bias qk_layernorm swiglu gated_linear_unit activation_func num_experts num_moe_experts moe_router_topk
  moe_ffn_hidden_size moe_router_pre_softmax moe_layer_freq generation_config seq_length
`);

/** Their names suggest that they change the output, but they do not, or only with a setting that is refused. */
const INERT = words(`
  encoder_num_layers add_position_embedding use_rotary_position_embeddings attention_backend attention_softmax_in_fp32
  apply_query_key_layer_scaling fp32_residual_connection use_flash_attn no_persist_layer_norm persist_layer_norm
  memory_efficient_layer_norm kv_lora_rank qk_head_dim qk_pos_emb_head_dim v_head_dim rotary_scaling_factor mscale
  qk_clip qk_clip_alpha qk_clip_threshold mtp_loss_scaling_factor mup_width_mult mup_embedding_mult mup_output_mult
  mup_attn_scale_power moe_grouped_gemm moe_aux_loss_coeff moe_z_loss_coeff moe_router_bias_update_rate moe_router_dtype
  moe_token_drop_policy moe_upcycling_granularity moe_input_jitter_eps moe_expert_capacity_factor moe_deepep_num_sms
  moe_pad_expert_input_to_capacity fused_residual_rmsnorm make_vocab_size_divisible_by pad_vocab_size should_pad_vocab
  attention_dropout hidden_dropout loss_scale_window use_te_activation_func activation_func_fp8_input_store
  create_attention_mask_in_dataloader reset_attention_mask dataloader_inter_document_masking
  moe_enable_deepep moe_use_upcycling moe_router_padding_for_fp8 moe_router_padding_for_quantization
  moe_enable_routing_replay flash_attention_version replication_factor mask_factor transformer_layer_spec apply_wd_to_qk_layernorm log_params_norm log_max_attention_logit
`);
/** Whole groups of settings for other kinds of model, for serving, and for how work is spread and sped up. */
const INERT_PATTERN =
  /^(relative_attention|retro|mamba|dsa|linear_(conv|key|value|num)|kitchen|dino|inference|logits_(save|load)|muon|rl|grpo|fp[48])_|(^|_)(fusion|parallel|pipeline|dispatcher|offload\w*|recompute|overlap|hybridep|stash|init|logging|weight_shards|in_bf16)(_|$)/;

/** A name with one of these may well change the model. */
const OF_THE_MODEL = words(`
  rope mrope rotary yarn norm layernorm rmsnorm attention attn softmax window activation glu geglu gelu relu bias logit logits
  embeddings residual moe mup mtp hybrid heterogeneous latent qk interpolation spec factor
`);
/** Else, a name with one of these is about training, data, saving or hardware. */
const OF_TRAINING = words(`
  adam adlr allreduce app async barrier batch bert bf16 biencoder cache check chunks ckpt checkpoint class classes clip
  comm consumed cpu cuda curr data dataloader dataset decay deallocate dim dino dir distributed dp ddp dtype embedder
  entropy error eval exit fim flight fp16 fsdp ft gc gloo grad gradient grads gtp hf hysteresis id img impl indexer
  injection inprocess interval iter iteration iters json langrl lion load log logger loss lr manual mask mmap model
  msc mult nccl num operations optim optimizer output p2p param params patch path perform pin prob profile rank ranks rate
  refit replication rerun retriever sample samples save scale seed seq sft sgd size skip split straggler swin target
  tensorboard tensors tiktoken timing tokenizer tokens tp train use vision vocab wandb weight workers backend initialization
  file mode lengths strategy rng deterministic fsdp2 hsdp fp8 fp4 finetune activations tracker filename memory stream wgrad
  registration sharp validation reset trust server flash symmetric prefill experimental profiler record nvtx freeze verify
  fuser gather process iterations template injector
`);

function isOff(value: MetadataValue): boolean {
  return Array.isArray(value) ? value.length === 0 : !value;
}

/** Each as `name: value`. */
export function unrecognizedSettings(args: Metadata): { unsupported: string[]; unknown: string[] } {
  const found = { unsupported: [] as string[], unknown: [] as string[] };
  for (const [key, value] of Object.entries(args)) {
    if (isOff(value) || READ.has(key) || INERT.has(key)) continue;
    const [parts, text] = [key.split('_'), `${key}: ${JSON.stringify(value).slice(0, 60)}`];
    if (Object.hasOwn(REQUIRED, key)) {
      if (!REQUIRED[key].includes(value)) found.unsupported.push(text);
    } else if (INERT_PATTERN.test(key)) continue;
    else if (parts.some((part) => OF_THE_MODEL.has(part))) found.unsupported.push(text);
    else if (!parts.some((part) => OF_TRAINING.has(part))) found.unknown.push(text);
  }
  return found;
}
