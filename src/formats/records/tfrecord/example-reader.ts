// Takes from an Example what a schema names: its image, its labels and its name.
import { isPicture } from '../../../codecs/image-type';
import { decodeText, encodeText } from '../../../core/io/bytes';
import type { Label, Labels, RecordItem } from '../../../core/model/records';
import { compareNames } from '../../../core/text/natural-order';
import { stringLabel } from '../labels';
import { findFeatures, parseExample, parseFeature, type Feature } from './example';
import type { Schema } from './schema';

const MAX_NAME_BYTES = 4096;

function firstBytes(stored: Uint8Array | undefined): Uint8Array | undefined {
  const feature = stored && parseFeature(stored, 1);
  return feature?.kind === 'bytes' ? feature.values.at(0) : undefined;
}

function allBytes(stored: Uint8Array): Uint8Array[] {
  const feature = parseFeature(stored, Infinity);
  return feature?.kind === 'bytes' ? feature.values : [];
}

function nameIn(stored: Uint8Array | undefined): string | undefined {
  const name = firstBytes(stored);
  return name?.length ? decodeText(name.subarray(0, MAX_NAME_BYTES)) : undefined;
}

function labelsIn(feature: Feature | undefined): Labels | undefined {
  if (!feature?.count || feature.kind === 'none') return undefined;
  if (feature.kind === 'bytes') return { type: 'string', values: feature.values };
  return feature.kind === 'float'
    ? { type: 'float32', values: feature.values }
    : { type: 'int64', values: feature.values };
}

export class ExampleReader {
  readonly schema: Schema;
  readonly hasTextLabels: boolean;
  /** The names of the image, the label and the name, as a payload has them. */
  readonly #keys: (Uint8Array | undefined)[];

  constructor(schema: Schema) {
    const { image, label, name, having } = schema;
    this.schema = schema;
    this.hasTextLabels = label !== undefined && having.texts.includes(label);
    this.#keys = [image, label, name].map((key) => (key === undefined ? key : encodeText(key)));
  }

  item(payload: Uint8Array, number: number): RecordItem {
    const [image, label, name] = findFeatures(payload, this.#keys);
    const labels = labelsIn(label && parseFeature(label, Infinity));
    return { number, payload, content: firstBytes(image) ?? payload, name: nameIn(name), labels };
  }

  content(payload: Uint8Array): Uint8Array {
    return firstBytes(findFeatures(payload, this.#keys)[0]) ?? payload;
  }

  /** The first `max` of `count`. */
  labels(payload: Uint8Array, max: number): { labels?: Labels; count?: number } {
    const stored = findFeatures(payload, [this.#keys[1]])[0];
    const feature = stored && parseFeature(stored, max);
    return { labels: labelsIn(feature), count: feature?.count };
  }

  firstLabel(payload: Uint8Array): Label | undefined {
    const first = this.labels(payload, 1).labels?.values.at(0);
    if (first instanceof Uint8Array) return this.hasTextLabels ? stringLabel(first) : undefined;
    return first === undefined ? first : this.hasTextLabels ? String(first) : Number(first);
  }

  name(payload: Uint8Array): string | undefined {
    return nameIn(findFeatures(payload, this.#keys)[2]);
  }

  /** Its strings, but for its images. */
  text(payload: Uint8Array): string {
    const example = parseExample(payload);
    if (!example) return decodeText(payload);
    return [...example.features.values(), ...[...(example.lists?.values() ?? [])].flat()]
      .flatMap(allBytes)
      .filter((value) => !isPicture(value))
      .map(decodeText)
      .join('\n');
  }

  /** Its images in the order of their features' names, and whatever lies where the first records have one. */
  images(payload: Uint8Array): Uint8Array[] | undefined {
    const example = parseExample(payload);
    if (!example) return undefined;
    const { image, having } = this.schema;
    const steps = [...(example.lists ?? [])].flatMap(([name, all]) => all.map((step) => [name, step] as const));
    const images = [...example.features, ...steps]
      .flatMap(([name, stored]) => {
        const isExpected = having.pictures.includes(name);
        // A mask may be left empty.
        const isImage = (value: Uint8Array): boolean => (isExpected ? value.length > 0 : isPicture(value));
        return allBytes(stored).flatMap((value) => (isImage(value) ? { name, value } : []));
      })
      .sort((a, b) => compareNames(a.name, b.name));
    const lacksMain =
      image !== undefined && having.pictures.includes(image) && !images.some(({ name }) => name === image);
    const values = images.map(({ value }) => value);
    return lacksMain ? [payload.subarray(0, 0), ...values] : values.length > 0 ? values : undefined;
  }
}
