import { objectOf } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';

/** Other spellings of a key, which Transformers maps onto it. */
const ALIASES: Record<string, string[]> = {
  hidden_size: ['n_embd'],
  num_attention_heads: ['n_head'],
  num_hidden_layers: ['n_layer'],
  max_position_embeddings: ['n_positions'],
  num_local_experts: ['num_experts', 'n_routed_experts'],
};

/** A model's config, with its family's defaults for the keys that it leaves out. */
export class Settings {
  readonly config: Metadata;
  readonly defaults: Metadata;

  constructor(config: Metadata, defaults: Metadata = {}) {
    this.config = config;
    this.defaults = defaults;
  }

  value(key: string): MetadataValue | undefined {
    const stated = [key, ...(ALIASES[key] ?? [])].find((name) => this.config[name] !== undefined);
    return stated === undefined ? this.defaults[key] : this.config[stated];
  }

  /** `otherwise` stands for a key that is absent or null. Any other value than a count gives NaN. */
  size(key: string, otherwise = NaN): number {
    const value = this.value(key) ?? otherwise;
    return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : NaN;
  }

  /** Empty unless it is text, or a list that begins with some. */
  text(key: string): string {
    const [first] = [this.value(key)].flat();
    return typeof first === 'string' ? first : '';
  }

  isOn(key: string): boolean {
    return this.value(key) === true;
  }

  list(key: string): MetadataValue[] | undefined {
    const value = this.value(key);
    return Array.isArray(value) ? value : undefined;
  }

  /** A nested config, such as `vision_config`. */
  part(key: string, defaults: Metadata): Settings {
    return new Settings(objectOf(this.config[key]), defaults);
  }
}
