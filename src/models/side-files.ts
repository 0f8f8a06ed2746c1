// Reads the text files that lie beside a model's weights.
import { isJsonObject, parsePythonJson } from '../codecs/text/json';
import { readTextFile } from '../codecs/text/text-file';
import type { ByteSource } from '../core/io/byte-source';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import { fail } from '../core/model/problem';

/** A folder's side files by name: JSON as values, and other text as it is. */
export type SideFileContents = Map<string, MetadataValue>;

export function jsonObjectIn(text: string, path: string): Metadata {
  const value = parsePythonJson(text, path);
  return isJsonObject(value) ? value : fail('corrupt', `${path} is damaged: it is not a JSON object.`);
}

/** Throws for a `.json` that holds no object. */
export async function readTextOrJson(name: string, file: ByteSource): Promise<Metadata | string> {
  const text = await readTextFile(file);
  return name.endsWith('.json') ? jsonObjectIn(text, file.path) : text;
}
