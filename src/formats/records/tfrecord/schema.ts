// What a file's payloads are, and which features are by convention an Example's image, label and name.
import { isPicture } from '../../../codecs/image-type';
import { Job } from '../../../core/io/job';
import { fail } from '../../../core/model/problem';
import type { FeatureChoice } from '../../../core/model/records';
import { utf8Text } from '../../../core/text/element-text';
import { listed } from '../../../core/text/humanize';
import { compareNames } from '../../../core/text/natural-order';
import { isImage, isText, MAX_DAMAGE_BYTES, mostFit, SAMPLES, type Sample } from '../samples';
import type { RecordBytes } from './contents';
import { parseExample, parseFeature, type Example, type Feature } from './example';
import { Walk } from './walk';

/** Each in order of preference. An image may also have any other name. */
const CONVENTIONAL = {
  image: ['image/encoded', 'image'],
  label: [
    'image/class/label',
    'label',
    'labels',
    'image/label',
    'class',
    'image/object/class/label',
    'target',
    'targets',
    'class_id',
    'category',
    'y',
  ],
  textLabel: ['image/class/text', 'image/object/class/text'],
  name: ['image/filename', 'file_name', 'filename'],
};
/** An image of such a name goes with another. */
const MASK = /mask|seg|label|annot|depth/i;
const MAX_LABEL_BYTES = 256;
const WINDOW_BYTES = 2 ** 15;
/** No further sample is taken once this much has been read. */
const MAX_SAMPLED_BYTES = 2 ** 22;
const HEAD_BYTES = 2 ** 14;

export interface Schema {
  kind: 'Example' | 'SequenceExample' | 'images' | 'text' | 'bytes';
  /** Those of the first records, with any feature lists. */
  features: string[];
  /** By what the first records have in them. `texts` are short enough to be labels. */
  having: Record<'pictures' | 'bytes' | 'numbers' | 'texts', string[]>;
  image?: string;
  label?: string;
  name?: string;
}

/** Shows `visit` the first records, and gives how many there were. */
export async function visitFirst(
  contents: RecordBytes,
  count: number,
  visit: (payload: Uint8Array) => void,
): Promise<number> {
  let seen = 0;
  const walk: Walk = new Walk(contents, (payload) => seen++ < count && payload && visit(payload), WINDOW_BYTES);
  const isEnough = (): boolean =>
    seen >= count || walk.bytes > MAX_SAMPLED_BYTES || walk.position - walk.bytes > MAX_DAMAGE_BYTES;
  await walk.run(new Job(), isEnough, MAX_DAMAGE_BYTES);
  return seen;
}

export async function guessSchema(shards: RecordBytes[]): Promise<Schema> {
  const payloads: Uint8Array[] = [];
  for (const contents of shards.filter(({ file }) => file.size > 0).slice(0, SAMPLES)) {
    await visitFirst(contents, SAMPLES, (payload) => payload.length > 0 && payloads.push(payload.slice()));
    if (payloads.length > 0) break;
  }
  const parsed = payloads.map(wellFormed);
  if (!mostFit(parsed, Boolean)) {
    const samples = payloads.map((payload): Sample => ({
      head: payload.subarray(0, HEAD_BYTES),
      length: payload.length,
    }));
    const kind = mostFit(samples, isImage) ? 'images' : mostFit(samples, isText) ? 'text' : 'bytes';
    return { kind, features: [], having: { pictures: [], bytes: [], numbers: [], texts: [] } };
  }
  const examples = parsed.filter((example) => example !== undefined);
  const features = [...new Set(examples.flatMap(namesIn))].sort(compareNames);
  const those = (fits: (feature: Feature) => boolean): string[] =>
    features.filter((name) =>
      examples.some((example) => {
        const stored = example.features.get(name);
        const feature = stored && parseFeature(stored, 1);
        return feature && fits(feature);
      }),
    );
  const pictures = those(({ kind, values }) => kind === 'bytes' && values.some(isPicture));
  const bytes = those(({ kind }) => kind === 'bytes');
  const numbers = those(({ kind }) => kind === 'int64' || kind === 'float');
  const texts = those(({ kind, values }) => kind === 'bytes' && values.some(isShortText)).filter(
    (name) => !pictures.includes(name) && !numbers.includes(name),
  );
  const firstOf = (names: string[], among: string[]): string | undefined => names.find((name) => among.includes(name));
  return {
    kind: examples.some(({ lists }) => lists) ? 'SequenceExample' : 'Example',
    features,
    having: { pictures, bytes, numbers, texts },
    image: firstOf([...CONVENTIONAL.image, ...pictures.filter((name) => !MASK.test(name)), ...pictures], pictures),
    label: firstOf(CONVENTIONAL.label, numbers) ?? firstOf([...CONVENTIONAL.label, ...CONVENTIONAL.textLabel], texts),
    name: firstOf(CONVENTIONAL.name, bytes),
  };
}

function isShortText(bytes: Uint8Array): boolean {
  return bytes.length <= MAX_LABEL_BYTES && utf8Text(bytes) !== undefined;
}

/** The features that can be chosen for each use. Raw pixels and sound are content too, although they are not shown. */
export function choicesIn({ having: { bytes, numbers, texts } }: Schema): { images: string[]; labels: string[] } {
  return { images: bytes.filter((name) => !texts.includes(name)), labels: [...numbers, ...texts].sort(compareNames) };
}

export function withChoice(schema: Schema, { image, label }: FeatureChoice, file: string): Schema {
  const checked = (name: string | undefined, use: string, among: string[]): string | undefined => {
    if (name === undefined || among.includes(name)) return name;
    const others = among.length > 0 ? `Choose among ${listed(among, 20)}.` : 'They have none that can.';
    return fail(
      'bad-option',
      `The first records of ${file} have no feature "${name}" that can be the ${use}. ${others}`,
    );
  };
  const { images, labels } = choicesIn(schema);
  return {
    ...schema,
    image: checked(image, 'image', images) ?? schema.image,
    label: checked(label, 'label', labels) ?? schema.label,
  };
}

export function namesIn({ features, lists }: Example): string[] {
  return [...features.keys(), ...(lists?.keys() ?? [])];
}

function wellFormed(payload: Uint8Array): Example | undefined {
  const example = parseExample(payload);
  const all = [...(example?.features.values() ?? []), ...[...(example?.lists?.values() ?? [])].flat()];
  return all.every((feature) => parseFeature(feature, 0)) ? example : undefined;
}
