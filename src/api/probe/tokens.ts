// The tokens that the models get.
import { fail, ProblemError } from '../../core/model/problem';
import { counted, grouped } from '../../core/text/humanize';
import { readTokenizer } from '../../models/tokenizers/tokenizer';
import type { OpenCheckpoint } from '../open/open-checkpoint';

/** The time and the memory of a pass grow with the text, and a short one tells as much. */
export const MAX_TOKENS = 1024;
export const MAX_CHARACTERS = 32 * MAX_TOKENS;

export interface Tokens {
  ids: number[];
  read(this: void, id: number): string;
  /** Whether B's tokenizer gives the same ids. Null unless both have one. */
  areSame: boolean | null;
}

async function tokensOf(
  { metadata, folder }: OpenCheckpoint,
  text: string,
): Promise<Omit<Tokens, 'areSame'> | ProblemError> {
  try {
    const tokenizer = await readTokenizer(metadata, folder.files);
    const { read } = tokenizer;
    return { ids: tokenizer.encode(text), read: (id) => read(id) ?? `<${id}>` };
  } catch (thrown) {
    if (thrown instanceof ProblemError) return thrown;
    throw thrown;
  }
}

/** By A's tokenizer, or by B's where A has none. */
export async function tokenize(models: OpenCheckpoint[], text: string, notes: string[]): Promise<Tokens> {
  const [a, b] = [await tokensOf(models[0], text), models.length > 1 ? await tokensOf(models[1], text) : undefined];
  const isAbsent = (one: typeof b): boolean => one instanceof ProblemError && one.problem.code === 'missing-file';
  const taken = isAbsent(a) && b && !(b instanceof ProblemError) ? b : a;
  if (isAbsent(taken))
    fail(
      'missing-file',
      'It has no tokenizer.json or tokenizer.model. Take one from a Hugging Face folder with --like.',
    );
  if (taken instanceof ProblemError) throw taken;
  if (taken !== a) notes.push("A has no tokenizer, so both got B's tokens.");
  if (b instanceof ProblemError)
    notes.push(`B's tokenizer was not compared. ${isAbsent(b) ? 'It has none.' : b.message}`);
  const { ids } = taken;
  if (ids.length < 2)
    fail('bad-option', `The text has ${counted(ids.length, 'token')}, and it takes two to predict one.`);
  if (ids.length > MAX_TOKENS)
    fail('limit', `The text has ${counted(ids.length, 'token')}, and the probe takes ${grouped(MAX_TOKENS)}.`);
  return { ...taken, areSame: taken === a && b && !(b instanceof ProblemError) ? String(b.ids) === String(ids) : null };
}
