// Settings for computing with. A value that makes no sense, or that is not computed, is refused by its name.
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { Settings } from './settings';

export class StrictSettings {
  readonly #settings: Pick<Settings, 'value'>;
  readonly #nameOf: (key: string) => string;

  /** `nameOf` gives a key as its file spells it. */
  constructor(settings: Pick<Settings, 'value'>, nameOf = (key: string): string => key) {
    this.#settings = settings;
    this.#nameOf = nameOf;
  }

  static of(config: Metadata): StrictSettings {
    return new StrictSettings(new Settings(config));
  }

  value(key: string): MetadataValue | undefined {
    return this.#settings.value(key);
  }

  /** `otherwise` stands for a key that is absent or null, here and below. */
  count(key: string, otherwise?: number): number {
    const value = this.positive(key, otherwise);
    return value === otherwise || Number.isSafeInteger(value) ? value : this.refuse(key, 'a whole number');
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
    return StrictSettings.of({ layer_types: type ?? 'too short' }).oneOf('layer_types', known);
  }

  refuse(key: string, wanted: string): never {
    const value = this.value(key);
    const stated = value === undefined ? 'is not given' : `is ${JSON.stringify(value).slice(0, 80)}`;
    return fail('unsupported', `"${this.#nameOf(key)}" ${stated}, and the probe needs ${wanted}.`);
  }
}
