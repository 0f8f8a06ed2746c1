// The settings that each scheme knows. It either reads them, or they tell only how the codes were chosen or are run.

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Which layers are quantized shows in their tensors. */
const LAYERS = words(`
  modules_to_not_convert modules_to_convert modules_in_block_to_quantize ignored_layers lm_head
  block_name_to_quantize module_name_preceding_first_block`);

/** AutoRound writes GPTQ's and AWQ's layouts, with a record of its tuning. */
const AUTO_ROUND = words(`
  autoround_version provider data_type iters lr minmax_lr nsamples n_samples seqlen nblocks batch_size train_bs amp
  gradient_accumulate_steps enable_minmax_tuning enable_quanted_input use_quant_input enable_norm_bias_tuning
  low_gpu_mem_usage scale_dtype dataset quant_block_list to_quant_block_names`);

/** GPTQModel writes both layouts too. */
const GPTQ_MODEL = words('meta method format checkpoint_format pack_dtype pack_impl sym desc_act dynamic');

export const GPTQ_SETTINGS = [
  ...LAYERS,
  ...AUTO_ROUND,
  ...GPTQ_MODEL,
  ...words(`
    bits group_size is_marlin_format damp_percent damp_auto_increment static_groups true_sequential act_group_aware
    hyb_act mse model_name_or_path model_file_base_name tokenizer model_seqlen pad_token_id cache_block_outputs
    backend use_cuda_fp16 use_exllama disable_exllama exllama_config max_input_length`),
];

export const AWQ_SETTINGS = [...GPTQ_SETTINGS, ...words('version zero_point do_fuse fuse_max_seq_len modules_to_fuse')];

export const BNB_SETTINGS = words(`
  load_in_4bit load_in_8bit _load_in_4bit _load_in_8bit bnb_4bit_compute_dtype bnb_4bit_quant_storage
  bnb_4bit_quant_type bnb_4bit_use_double_quant llm_int8_enable_fp32_cpu_offload llm_int8_has_fp16_weight
  llm_int8_skip_modules llm_int8_threshold`);
export const BNB_STATE = words('quant_type blocksize dtype shape nested_blocksize nested_dtype nested_offset');

export const COMPRESSED_SETTINGS = words(`
  config_groups format sparsity_config ignore kv_cache_scheme quantization_status global_compression_ratio version
  run_compressed dequantize use_optimized_inference`);
export const COMPRESSED_GROUP = words('targets format weights input_activations output_activations');
export const COMPRESSED_WEIGHTS = words(`
  num_bits type symmetric strategy group_size block_structure actorder observer observer_kwargs scale_dtype zp_dtype`);

export const FP8_SETTINGS = [...LAYERS, ...words('weight_block_size activation_scheme fmt scale_fmt dequantize')];
export const MXFP4_SETTINGS = [...LAYERS, 'dequantize'];
export const MLX_SETTINGS = words('bits group_size mode');
