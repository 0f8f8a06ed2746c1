import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { withUnchangedFiles } from '../../api/open/origin';
import type { MetadataValue } from '../../core/model/metadata';
import { toProblem } from '../../core/model/problem';
import { counted } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { sideFileKind } from '../../models/file-names';
import { complain, styled } from '../terminal/print';
import { headline } from './describe';

/** A vocabulary has a hundred thousand. */
const MAX_ITEMS = 12;
const MAX_KEY_WIDTH = 44;

function* leaves(value: MetadataValue, key: string): Generator<[key: string, text: string]> {
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) {
    yield [key, typeof value === 'number' ? String(value) : JSON.stringify(value)];
  } else if (!Array.isArray(value)) {
    for (const [name, child] of Object.entries(value)) yield* leaves(child, key ? `${key}.${name}` : name);
  } else {
    const shown = value.slice(0, MAX_ITEMS);
    const rest = value.length > MAX_ITEMS ? `… ${counted(value.length, 'item')}, all in --json` : undefined;
    if (shown.some((item) => typeof item === 'object' && item !== null)) {
      for (const [at, item] of shown.entries()) yield* leaves(item, `${key}[${at}]`);
      if (rest) yield [key, rest];
    } else {
      const texts = shown.flatMap((item) => [...leaves(item, '')].map(([, text]) => text));
      yield [key, `[${[...texts, ...(rest ? [rest] : [])].join(', ')}]`];
    }
  }
}

function keyLines(value: MetadataValue): string[] {
  const rows = Array.from(leaves(value, ''), (row) => row.map(visible));
  const width = rows.reduce((most, [key]) => (key.length > MAX_KEY_WIDTH ? most : Math.max(most, key.length)), 0);
  return rows.map(([key, text]) => `${key.padEnd(width)}  ${text}`);
}

/** The file's own metadata, and then each config beside it. */
export async function metadataLines(checkpoint: OpenCheckpoint): Promise<string[]> {
  const { metadata, folder, origin } = checkpoint;
  const own = Object.keys(metadata).length > 0 ? keyLines(metadata) : ['It has no metadata of its own.'];
  const configs: string[][] = [];
  for (const name of [...folder.files.keys()].filter((file) => sideFileKind(file) === 'config')) {
    await withUnchangedFiles([origin], () => folder.read(name)).then(
      (config) => configs.push(['', styled('bold', visible(name)), ...keyLines(config)]),
      (thrown: unknown) => complain(toProblem(thrown, name).message),
    );
  }
  return [headline(checkpoint), ...own, ...configs.flat()];
}
