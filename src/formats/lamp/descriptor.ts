import * as v from 'valibot';
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { error, type Problem } from '../../core/model/problem';

const Size = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

// lamp's JSON library leaves out empty collections: a scalar has no `dims`, and an empty list no `tensors`.
// In the first schema each tensor has a `location`, and the list has nothing but `tensors`.
const Entry = v.object({
  name: v.fallback(v.optional(v.string()), undefined),
  dims: v.optional(v.array(Size), []),
  dataType: Size,
  byteOffset: Size,
  byteLength: Size,
  location: v.optional(v.string()),
});

const List = v.pipe(
  v.object({
    tensors: v.optional(v.array(Entry), []),
    location: v.optional(v.string()),
    byteOffset: v.optional(Size),
    byteLength: v.optional(Size),
  }),
  v.check(
    (list) => list.location !== undefined || list.tensors.every((entry) => entry.location !== undefined),
    'it has no "location"',
  ),
  v.check((list) => list.location === undefined || list.byteOffset !== undefined, 'it has no "byteOffset"'),
);

export type TensorEntry = v.InferOutput<typeof Entry>;

/** `path` is the list's place in the JSON document. */
export type TensorList = v.InferOutput<typeof List> & { path: string[] };

export interface Descriptor {
  lists: TensorList[];
  /** The document, with each list's tensors replaced by their count. */
  metadata: Metadata;
  problems: Problem[];
}

function looksLikeList(value: Metadata): boolean {
  const { tensors } = value;
  if (Array.isArray(tensors) && tensors.length > 0) {
    return tensors.some((entry) => isJsonObject(entry) && 'dataType' in entry && 'byteOffset' in entry);
  }
  return 'location' in value && 'byteOffset' in value && 'byteLength' in value;
}

/** Finds the tensor lists, wherever they are in the document. */
export function parseDescriptor(document: MetadataValue, file: string): Descriptor {
  const lists: TensorList[] = [];
  const problems: Problem[] = [];

  const visit = (value: MetadataValue, path: string[]): MetadataValue => {
    if (Array.isArray(value)) return value.map((item, index) => visit(item, [...path, String(index)]));
    if (!isJsonObject(value)) return value;
    const isList = looksLikeList(value);
    if (isList) {
      const parsed = v.safeParse(List, value, { abortEarly: true });
      if (parsed.success) lists.push({ ...parsed.output, path });
      else {
        const [issue] = parsed.issues;
        const where = [...path, ...(issue.path ?? []).map(({ key }) => String(key))].join('/') || 'the top level';
        problems.push(error('corrupt', `${file} has a damaged tensor list, at ${where}: ${issue.message}.`, { file }));
      }
    }
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [
        key,
        isList && key === 'tensors' && Array.isArray(child) ? child.length : visit(child, [...path, key]),
      ]),
    );
  };

  const rest = visit(document, []);
  return { lists, problems, metadata: isJsonObject(rest) ? rest : { document: rest } };
}
