// The architectures of Transformers that are known by their names alone. make_table.py writes the table.
import { isJsonObject } from '../../codecs/text/json';
import { indices, remembered } from '../../core/collections';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import type { Architecture, ExpectedTensor, UnknownArchitecture } from './architecture';
import { BUFFERS } from './hugging-face';
import { Settings } from './settings';
import TABLE from './table.json?raw';

const NUMBER = /(?<![^.])\d+(?![^.])/g;
const MAX_LAYERS = 10_000;
/** These classes put another head on the same layers. */
const OTHER_HEAD = /For(SequenceClassification|TokenClassification|QuestionAnswering|MultipleChoice|PreTraining)$/;
const OLD_SPELLINGS: [RegExp, string][] = [
  [/\.gamma$/, '.weight'],
  [/\.beta$/, '.bias'],
  [/(?<=\.)(vision|text)_model\./, ''],
];

/** Names are as stored, in braces as a shell writes them, and with `#` for a layer's or an expert's number. */
interface Row {
  /** The prefix of the model without its head, which the loader adds where it is absent. */
  base?: string;
  required?: string;
  optional?: string;
  /** For each prefix of layers, the setting that says how many there are. */
  stacks?: Record<string, string>;
  /** The head, which is needed unless the config ties it, and what it is then tied to. */
  head?: [string, string];
  tiesByDefault?: boolean;
  tied?: [string, string][];
  /** How a name begins in the loaded model, and how as stored. */
  renamed?: [string, string][];
  /** Settings that the script could not vary. With another value, other names may be needed. */
  assumes?: Record<string, string>;
}

/** By `model_type`, a space and the class. */
const rows = JSON.parse(TABLE) as Record<string, Row>;

export function describeFromTable(
  config: Metadata,
  names: readonly string[],
): Architecture | UnknownArchitecture | undefined {
  const [type, className] = ['model_type', 'architectures'].map((key) => new Settings(config).text(key));
  const keys = Object.keys(rows).filter((key) => key.startsWith(`${type} `));
  const exact = keys.find((key) => key === `${type} ${className}`);
  const key = exact ?? keys.at(0);
  if (key === undefined) return undefined;
  const row = rows[key];
  const [required, optional] = [expand(row.required), expand(row.optional)];
  const known = new Set([...required, ...optional].map(patternOf));
  const storedName = nameResolver(row, known);
  const isTied = tiesHead(config, row);
  const title = exact ? className : type;

  // Names, a class or settings that make_table.py did not see can mean that other tensors are needed.
  const stored = names.map(storedName);
  const isQuantized = Boolean(config.quantization_config ?? config.quantization);
  const unknown = stored.filter(
    (name) => !known.has(patternOf(name)) && !BUFFERS.test(name) && (!isQuantized || name.endsWith('.weight')),
  );
  const unchecked = (why: string): UnknownArchitecture => ({
    depth: 'none',
    reason: `The model was not checked against its config, as ${why}.`,
    storedName,
  });
  const hasSameLayers = exact || OTHER_HEAD.test(className) || /(?<!Encoder|Decoder|Vision|Text)Model$/.test(className);
  if (!hasSameLayers) return unchecked(className ? `the class ${className} is not known` : 'that names no class');
  const setting = Object.entries(row.assumes ?? {}).find(([path, value]) => (valueAt(config, path) ?? value) !== value);
  if (setting) return unchecked(`it is not known what its ${setting[0]} changes`);

  const listTensors = (): ExpectedTensor[] => {
    // A class that the table lacks is only known to have the layers. A layer with an unknown name may lack the usual ones.
    const isDoubtful = (name: string): boolean => {
      const stack = name.split('#')[0];
      return name === stack ? !exact || (unknown.length > 0 && name !== row.head?.[0]) : hasUnknownIn(stack);
    };
    const hasUnknownIn = remembered(
      (stack: string) =>
        unknown.some((name) => name.startsWith(stack)) ||
        (unknown.length > 0 && !stored.some((name) => name.startsWith(stack))),
    );
    const layersOf = remembered((stack: string) =>
      indices(layerCount(stack, valueAt(config, row.stacks?.[stack] ?? ''), stored)),
    );
    // The head may be stored under a name that the table lacks.
    const hasOtherHead = unknown.some((name) => /head|output|embed_out/.test(name) && !/\.\d+\./.test(name));
    return required.flatMap((name) => {
      const isHead = name === row.head?.[0];
      const isOptional = isDoubtful(name) || (isHead && (isTied !== false || hasOtherHead));
      const own = name.includes('#')
        ? layersOf(name.split('#')[0]).map((layer) => name.replace('#', String(layer)))
        : [name];
      return own.map((one) => ({ name: one, optional: isOptional }));
    });
  };
  let tensors: ExpectedTensor[] | undefined;
  return {
    title,
    depth: 'names',
    loader: 'Transformers',
    storedName,
    ignores: () => false,
    tensors: () => (tensors ??= listTensors()),
    mayHave: (name) => known.has(patternOf(storedName(name))),
    embedding: row.head?.[1],
    head: row.head?.[0],
    shared: row.head && row.tied?.filter(([name]) => name !== row.head?.[0]),
    tied: isTied === false ? [] : (row.tied ?? []),
    isTieStated: isTied === true,
    doubt:
      unknown.length > 0
        ? `Some tensors were not sought, as names such as "${unknown[0]}" are not known for ${title}.`
        : undefined,
  };
}

/** `a.b` and `a.c` for `a.{b,c}`. */
export function expand(text = ''): string[] {
  let at = 0;
  const alternatives = (): string[] => {
    const all: string[] = [];
    let current = [''];
    for (; at < text.length && text[at] !== '}'; at++) {
      const character = text[at];
      if (character === ',') {
        all.push(...current);
        current = [''];
        continue;
      }
      if (character === '{') at++;
      const parts = character === '{' ? alternatives() : [character];
      current = current.flatMap((start) => parts.map((part) => start + part));
    }
    return [...all, ...current];
  };
  return text === '' ? [] : alternatives();
}

function patternOf(name: string): string {
  return name.replace(NUMBER, '#');
}

/** Tries the spellings that the loader accepts, and takes the first that the table has. */
function nameResolver({ base, renamed = [] }: Row, known: Set<string>): (name: string) => string {
  const ofPattern = remembered((pattern: string): string => {
    const older = OLD_SPELLINGS.reduce(
      (all, [old, now]) => [...all, ...all.map((one) => one.replace(old, now))],
      [pattern],
    );
    const prefixed = older.flatMap((one) => (base ? [one, `${base}.${one}`] : one));
    const loaded = prefixed.flatMap((one) =>
      renamed.flatMap(([from, to]) => (`${one}.`.startsWith(`${from}.`) ? to + one.slice(from.length) : [])),
    );
    // A quantized weight's parts and an adapter's modules are known by their module's weight.
    const isKnown = (one: string): boolean => known.has(one) || known.has(one.replace(/[^.]+$/, 'weight'));
    const all = [...prefixed, ...loaded];
    return all.find((one) => known.has(one)) ?? all.find(isKnown) ?? pattern;
  });
  return (name) => {
    const numbers = name.match(NUMBER) ?? [];
    const spelled = ofPattern(patternOf(name));
    if (spelled.split('#').length - 1 !== numbers.length) return name;
    let at = 0;
    return spelled.replaceAll('#', () => numbers[at++]);
  };
}

function valueAt(config: Metadata, path: string): MetadataValue | undefined {
  return path
    .split('.')
    .reduce<MetadataValue | undefined>((part, key) => (isJsonObject(part) ? part[key] : undefined), config);
}

/** Where the config leaves the number out, the stored layers give it. */
function layerCount(stack: string, stated: MetadataValue | undefined, names: string[]): number {
  const count =
    typeof stated === 'number'
      ? stated
      : names.reduce(
          (max, name) => (name.startsWith(stack) ? Math.max(max, parseInt(name.slice(stack.length)) + 1) : max),
          0,
        );
  return count <= MAX_LAYERS ? count : 0;
}

/** Undefined where releases of Transformers would not agree, or only a default says so. */
function tiesHead(config: Metadata, { tiesByDefault }: Row): boolean | undefined {
  const stated = [config, ...Object.values(config).filter(isJsonObject)].map((own) => own.tie_word_embeddings);
  if (stated.includes(true)) return stated[0] === true && !stated.includes(false) ? true : undefined;
  // Older releases tie by default, and leave out of a config what has its default.
  return stated[0] === false || (stated.includes(false) && !tiesByDefault) ? false : undefined;
}
