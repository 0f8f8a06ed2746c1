import { deepseekV3 } from './families/deepseek-v3';
import { gemma3 } from './families/gemma3';
import { gptOss } from './families/gpt-oss';
import { gpt2 } from './families/gpt2';
import { llama } from './families/llama';
import { mistral, mixtral } from './families/mistral';
import { phi3 } from './families/phi3';
import { qwen2, qwen3, qwen3Moe } from './families/qwen';
import { qwen35 } from './families/qwen3-5';
import type { Family } from './family';

export const FAMILIES: readonly Family[] = [
  llama,
  mistral,
  mixtral,
  qwen2,
  qwen3,
  qwen3Moe,
  qwen35,
  phi3,
  gemma3,
  gpt2,
  gptOss,
  deepseekV3,
];
