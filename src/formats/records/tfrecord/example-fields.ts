// An Example's features, as lines for the inspector.
import { imageTypeOf } from '../../../codecs/image-type';
import type { DecodedRecord } from '../../../core/model/records';
import { floatText, stringText } from '../../../core/text/element-text';
import { counted, grouped } from '../../../core/text/humanize';
import { compareNames } from '../../../core/text/natural-order';
import { isText } from '../samples';
import { parseFeature, type Example, type Feature } from './example';

const MAX_FEATURES = 1000;
const MAX_VALUES = 100;
const MAX_STEPS = 20;
const MAX_STEP_VALUES = 16;
/** Bytes that are no text are spelled out up to this length. */
const MAX_SPELLED_BYTES = 32;
const LINE = { features: 24, values: 3, characters: 400 };

type Field = DecodedRecord['fields'][number];

export function exampleFields({ features, lists }: Example): Field[] {
  const fields = [
    ...firstOf(features, MAX_FEATURES).map(([name, feature]) => featureField(name, parseFeature(feature, MAX_VALUES))),
    ...firstOf(lists, MAX_FEATURES).map(([name, steps]) => listField(name, steps)),
  ];
  const rest = features.size + (lists?.size ?? 0) - fields.length;
  return rest > 0 ? [...fields, { name: '…', type: '', value: `${counted(rest, 'more feature')}, not shown` }] : fields;
}

/** For a row of the table, which has other columns for the features in `shown`. */
export function exampleLine({ features, lists }: Example, shown: (string | undefined)[]): string {
  const values = firstOf(features, LINE.features + shown.length)
    .filter(([name]) => !shown.includes(name))
    .map(([name, stored]) => {
      const feature = parseFeature(stored, LINE.values);
      return `${name}: ${feature ? valuesText(feature) : 'malformed'}`;
    });
  const steps = firstOf(lists, LINE.features).map(([name, { length }]) => `${name}: ${counted(length, 'step')}`);
  return [...values, ...steps].join(' · ').slice(0, LINE.characters);
}

/** By name, since writers give them in any order. */
function firstOf<Value>(map: Map<string, Value> | undefined, count: number): [string, Value][] {
  return [...(map ?? [])].sort(([a], [b]) => compareNames(a, b)).slice(0, count);
}

function featureField(name: string, feature: Feature | undefined): Field {
  if (!feature) return { name, type: 'malformed', value: '' };
  const { kind, count } = feature;
  return {
    name,
    type: count === 1 || kind === 'none' ? kind : `${kind} [${grouped(count)}]`,
    value: valuesText(feature),
  };
}

function listField(name: string, steps: Uint8Array[]): Field {
  const shown = steps.slice(0, MAX_STEPS).map((step) => parseFeature(step, MAX_STEP_VALUES));
  const kinds = new Set(shown.map((step) => step?.kind ?? 'malformed'));
  const texts = shown.map((step) => (step ? `[${valuesText(step)}]` : 'malformed'));
  return {
    name,
    type: [[...kinds].join(' or '), counted(steps.length, 'step')].filter(Boolean).join(', '),
    value: [...texts, ...(steps.length > shown.length ? ['…'] : [])].join('\n'),
  };
}

function valueTexts(feature: Feature): string[] {
  if (feature.kind === 'bytes') return feature.values.map(bytesText);
  return feature.kind === 'float'
    ? feature.values.map((value) => floatText(value, 'float32'))
    : feature.values.map(String);
}

function valuesText(feature: Feature): string {
  return [...valueTexts(feature), ...(feature.count > feature.values.length ? ['…'] : [])].join(', ');
}

function bytesText(bytes: Uint8Array): string {
  const { length } = bytes;
  const image = imageTypeOf(bytes);
  if (image) return `${image.extension.toUpperCase()} image of ${counted(length, 'byte')}`;
  const isShown = length <= MAX_SPELLED_BYTES || isText({ head: bytes.subarray(0, 1024), length });
  return isShown ? stringText(bytes) : counted(length, 'byte');
}
