import type { InputFile } from '../../core/io/file-set';
import { Job } from '../../core/io/job';
import { Catalog } from './catalog';

/** A graph leads to an index, that to a data file, and that to the others. */
const MAX_ROUNDS = 6;
/** The largest published sets have some hundreds of shards. Any beyond this are reported as missing. */
const MAX_LOOK_UPS = 2000;
/** As many connections as a browser makes to one host. */
const AT_ONCE = 6;

/** A place whose files can be asked for by name, but not listed. */
export interface Surroundings<Handle> {
  openFile(handle: Handle): InputFile;
  lookUp(path: string): Promise<Handle | undefined>;
}

/**
 * `given`, and the files that belong with them. The readers ask for those by name, so each round opens what there is,
 * and looks up what was asked for in vain.
 */
export async function withCompanions<Handle>(
  given: Handle[],
  place: Surroundings<Handle>,
  job: Job,
): Promise<Handle[]> {
  const handles = [...given];
  const tried = new Set<string>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const inputs = handles.map((handle) => place.openFile(handle));
    const held = new Set(inputs.map(({ path }) => path));
    const wanted = (await soughtBy(inputs))
      .filter((path) => !held.has(path) && !tried.has(path) && staysInside(path))
      .slice(0, MAX_LOOK_UPS - tried.size);
    for (const path of wanted) tried.add(path);
    job.expect(wanted.length);
    const lookUpRest = async (): Promise<void> => {
      for (let path = wanted.shift(); path !== undefined; path = wanted.shift()) {
        const handle = await place.lookUp(path);
        if (handle) handles.push(handle);
        await job.step(1);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, lookUpRest));
    if (handles.length === inputs.length) break;
  }
  return handles;
}

async function soughtBy(inputs: InputFile[]): Promise<string[]> {
  const catalog = await Catalog.open(inputs, new Job());
  for (const index of catalog.discovery.found.keys()) await catalog.inspect(index);
  await catalog.fileSet.rest();
  return [...catalog.fileSet.sought];
}

/** Whether the path leads only downwards from a folder. */
export function staysInside(path: string): boolean {
  return path.split(/[/\\]/).every((part) => part !== '' && part !== '.' && part !== '..' && !part.includes('\0'));
}
