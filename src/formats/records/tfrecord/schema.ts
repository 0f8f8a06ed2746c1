// What a file's payloads are, and which features are by custom an Example's image, label and name.
import { isTiff } from '../../../codecs/image-type';
import { Job } from '../../../core/io/job';
import { compareNames } from '../../../core/text/natural-order';
import { isImage, isText, MAX_DAMAGE_BYTES, mostFit, SAMPLES, type Sample } from '../samples';
import type { Contents } from './contents';
import { parseExample, parseFeature, type Example, type Feature } from './example';
import { Walk } from './walk';

/** Each in order of preference. An image may also have any other name. */
const CUSTOM = {
  image: ['image/encoded', 'image'],
  label: ['image/class/label', 'label', 'labels', 'image/label', 'class', 'image/object/class/label'],
  name: ['image/filename', 'file_name', 'filename'],
};
const WINDOW_BYTES = 2 ** 15;
/** No further sample is taken once this much has been read. */
const MAX_SAMPLED_BYTES = 2 ** 22;
const HEAD_BYTES = 2 ** 14;

export interface Schema {
  kind: 'Example' | 'SequenceExample' | 'images' | 'text' | 'bytes';
  /** Those of the first records, with any feature lists. */
  features: string[];
  image?: string;
  label?: string;
  name?: string;
}

/** Shows `visit` the first records, and gives how many there were. */
export async function visitFirst(
  contents: Contents,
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

export async function guessSchema(contents: Contents): Promise<Schema> {
  const payloads: Uint8Array[] = [];
  await visitFirst(contents, SAMPLES, (payload) => payload.length > 0 && payloads.push(payload.slice()));
  const parsed = payloads.map(wellFormed);
  if (!mostFit(parsed, Boolean)) {
    const samples = payloads.map((payload): Sample => ({
      head: payload.subarray(0, HEAD_BYTES),
      length: payload.length,
    }));
    return { kind: mostFit(samples, isImage) ? 'images' : mostFit(samples, isText) ? 'text' : 'bytes', features: [] };
  }
  const examples = parsed.filter((example) => example !== undefined);
  const features = [...new Set(examples.flatMap(namesIn))].sort(compareNames);
  const firstThat = (names: string[], fits: (feature: Feature) => boolean): string | undefined =>
    names.find((name) =>
      examples.some((example) => {
        const stored = example.features.get(name);
        const feature = stored && parseFeature(stored, 1);
        return feature && fits(feature);
      }),
    );
  return {
    kind: examples.some(({ lists }) => lists) ? 'SequenceExample' : 'Example',
    features,
    image: firstThat([...CUSTOM.image, ...features], ({ kind, values }) => kind === 'bytes' && values.some(isPicture)),
    label: firstThat(CUSTOM.label, ({ kind }) => kind === 'int64' || kind === 'float'),
    name: firstThat(CUSTOM.name, ({ kind }) => kind === 'bytes'),
  };
}

export function namesIn({ features, lists }: Example): string[] {
  return [...features.keys(), ...(lists?.keys() ?? [])];
}

export function isPicture(bytes: Uint8Array): boolean {
  return isImage({ head: bytes, length: bytes.length }) || isTiff(bytes);
}

function wellFormed(payload: Uint8Array): Example | undefined {
  const example = parseExample(payload);
  const all = [...(example?.features.values() ?? []), ...[...(example?.lists?.values() ?? [])].flat()];
  return all.every((feature) => parseFeature(feature, 0)) ? example : undefined;
}
