// An adapter has the names of the loaded model, which are not always those that its base stores.
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import type { Architecture, UnknownArchitecture } from '../architectures/architecture';
import type { Adapter } from './adapter';

/** These three stand in where the architecture is not known. */
const HEAD = 'lm_head.weight';
const EMBEDDING = /(^|\.)(embed_tokens|wte|word_embeddings|embed_in|tok_embeddings|shared)\.weight$/;
/** What Transformers calls the body of a model that has a head. Either side may have been saved without it. */
const BODIES = ['model.', 'transformer.', 'bert.', 'roberta.', 'gpt_neox.'];

export interface Base {
  tensors: ReadonlyMap<string, Tensor>;
  config: Metadata | undefined;
  architecture: Architecture | UnknownArchitecture | undefined;
}

export function describedOf({ architecture }: Base): Architecture | undefined {
  return architecture?.depth === 'none' ? undefined : architecture;
}

export class BaseNames {
  readonly embedding: string | undefined;
  /** It need not be stored. */
  readonly head: string;
  /** The prefix of the body, if the base was saved without it. */
  readonly absentPrefix: string;
  readonly #spell: (name: string) => string;
  readonly #bySpelling: Map<string, string>;
  readonly #moved: (name: string) => string;

  constructor(base: Base, { updates, replacements }: Adapter) {
    const { tensors, architecture } = base;
    this.#spell = (name) => {
      const current = name
        .replace(/LayerNorm\.gamma$/, 'LayerNorm.weight')
        .replace(/LayerNorm\.beta$/, 'LayerNorm.bias');
      return architecture?.storedName?.(current) ?? current;
    };
    this.#bySpelling = new Map([...tensors.keys()].map((name) => [this.#spell(name), name]));

    const has = (name: string): boolean => tensors.has(this.stored(name));
    const moves = [
      (name: string): string => name,
      ...BODIES.flatMap((body) => [
        (name: string): string => (name.startsWith(body) && !has(name) ? name.slice(body.length) : name),
        (name: string): string => (!has(name) && has(body + name) ? body + name : name),
      ]),
    ];
    const own = [...updates.map(({ module }) => `${module}.weight`), ...replacements.keys()];
    const matches = moves.map((move) => own.filter((name) => has(move(name))).length);
    this.#moved = moves[matches.indexOf(Math.max(...matches))];

    const { embedding, head = HEAD } = describedOf(base) ?? {};
    this.head = this.stored(head);
    this.embedding =
      embedding !== undefined && has(embedding)
        ? this.stored(embedding)
        : [...tensors.keys()].find((name) => EMBEDDING.test(name));
    const bare = this.embedding ?? '';
    this.absentPrefix = bare && embedding?.endsWith(`.${bare}`) ? embedding.slice(0, -bare.length) : '';
  }

  /** The name under which the base stores a tensor, or would store it. */
  stored(name: string): string {
    const spelled = this.#spell(name);
    return this.#bySpelling.get(spelled) ?? spelled;
  }

  /** The same, for a name in the adapter. */
  inBase(name: string): string {
    return this.stored(this.#moved(name));
  }
}
