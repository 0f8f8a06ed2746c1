// Finds a model's tensors by what they are, however they are stored.
import type { Listed, ListedModel } from './model';

const TOKEN_EMBEDDING = /embed|(^|[./])(wte|token_embd|shared)([./]|$)/i;
const OTHER_EMBEDDING = /pos|type|segment|patch|lora|vis(ion|ual)|speaker|time|label|class/i;

/** The tensor that the architecture has under this name. */
export function listedAs(
  { architecture, tensors }: ListedModel,
  unwrapped: Map<string, string>,
  name: string,
): Listed | undefined {
  if (!architecture || architecture.depth === 'none') return undefined;
  const ending = name.split('.').slice(-2).join('.');
  return tensors.find((one) => {
    const plain = unwrapped.get(one.name) ?? one.name;
    return plain.endsWith(ending) && architecture.storedName(plain) === name;
  });
}

/** The architecture's, or else the one that has the most rows among those of such a name. */
export function tokenEmbedding(model: ListedModel, unwrapped: Map<string, string>): Listed | undefined {
  const { architecture, tensors } = model;
  const known = architecture?.depth === 'full' ? architecture.embedding : undefined;
  const candidates = known
    ? [listedAs(model, unwrapped, known) ?? []].flat()
    : tensors.filter(({ name }) => TOKEN_EMBEDDING.test(name) && !OTHER_EMBEDDING.test(name));
  return candidates
    .filter(({ shape, quantized }) => shape.length === 2 && shape[0] > 0 && quantized !== 'part')
    .sort((a, b) => b.shape[0] - a.shape[0])
    .at(0);
}
