// Any model of the same shapes fits an adapter, so the base is also held against the one that the adapter names.
import { folderOf } from '../../core/io/paths';
import type { Note } from '../../core/model/output';
import type { OpenCheckpoint } from '../open/open-checkpoint';

/** Of a path, an address, or a snapshot in the Hub's cache, which is `models--owner--name/snapshots/revision`. */
function modelName(path: unknown): string | undefined {
  if (typeof path !== 'string') return undefined;
  const parts = path.split(/[/\\]/).filter((part) => !/^\.*$/.test(part));
  const name = parts.at(/^(snapshots|resolve)$/.test(parts.at(-2) ?? '') ? -3 : -1);
  return name?.replace(/^models--.*--|@.*$/g, '');
}

/** Undefined if the base goes by that name, or the adapter names none. */
export function baseNote({ found, folder, origin }: OpenCheckpoint, adapter: OpenCheckpoint): Note | undefined {
  const wanted = modelName(adapter.folder.adapterConfig?.base_model_name_or_path);
  if (wanted === undefined) return undefined;
  const place = `${origin.refs.at(0)?.folder ?? ''}/${folderOf(found.name)}`;
  const own = [place, folder.config?.['_name_or_path']].flatMap((path) => modelName(path) ?? []);
  if (own.some((name) => name.toLowerCase() === wanted.toLowerCase())) return undefined;
  const trained = `The adapter was trained on "${wanted}"`;
  return own.length === 0
    ? { kind: 'info', message: `${trained}. The base has no name by which to tell whether it is that model.` }
    : {
        kind: 'warning',
        message: `${trained}, and this base is called "${own[0]}". If that is another model, the result is wrong.`,
      };
}
