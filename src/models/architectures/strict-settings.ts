// Settings for computing with. A value that makes no sense, or that is not computed, is refused by its name.
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { Settings } from './settings';

/** The words of a refusal. */
export interface Wording {
  /** Who cannot use the value, such as "llama.cpp". */
  user: string;
  /** Begins the sentence, with the key as its file spells it. */
  subject(key: string): string;
}

export const FOR_PROBE: Wording = { user: 'the probe', subject: (key) => `"${key}"` };

export class StrictSettings extends Settings {
  readonly #wording: Wording;

  constructor({ config, defaults }: Settings, wording = FOR_PROBE) {
    super(config, defaults);
    this.#wording = wording;
  }

  /** Other settings, which are refused in the same words. */
  over(config: Metadata): StrictSettings {
    return new StrictSettings(new Settings(config), this.#wording);
  }

  /** `otherwise` stands for a key that is absent or null, here and below. */
  count(key: string, otherwise?: number): number {
    const value = this.positive(key, otherwise);
    // GGUF stores a count in 32 bits.
    const isCount = Number.isInteger(value) && value < 2 ** 32;
    return isCount || value === otherwise ? value : this.refuse(key, 'a whole number');
  }

  positive(key: string, otherwise?: number): number {
    const value = this.value(key) ?? undefined;
    if (value === undefined && otherwise !== undefined) return otherwise;
    return typeof value === 'number' && value > 0 && value < Infinity ? value : this.refuse(key, 'a number above 0');
  }

  divisorOf(whole: number, key: string, otherwise?: number): number {
    const value = this.count(key, otherwise);
    return whole % value === 0 ? value : this.refuse(key, `a divisor of ${whole}`);
  }

  oneOf<Choice extends MetadataValue>(key: string, choices: readonly Choice[], otherwise = choices[0]): Choice {
    const value = this.value(key) ?? otherwise;
    if (choices.some((choice) => choice === value)) return value as Choice;
    return this.refuse(key, choices.map((choice) => JSON.stringify(choice)).join(' or '));
  }

  flag(key: string, otherwise = false): boolean {
    return this.oneOf(key, [true, false], otherwise);
  }

  /** Undefined if the layers' types are not listed. */
  layerType<Type extends string>(index: number, known: Type[]): Type | undefined {
    const types = this.value('layer_types') ?? undefined;
    if (types === undefined) return undefined;
    const type = Array.isArray(types) ? types[index] : undefined;
    return this.over({ layer_types: type ?? 'too short' }).oneOf('layer_types', known);
  }

  refuse(key: string, wanted: string): never {
    const value = this.value(key);
    const stated = value === undefined ? 'missing' : JSON.stringify(value).slice(0, 80);
    const { user } = this.#wording;
    return fail('unsupported', `${this.#wording.subject(key)} is ${stated}, and ${user} needs ${wanted}.`);
  }
}
