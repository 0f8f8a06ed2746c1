import { damageIn } from '../../../codecs/damage';
import { findListedShard, isProblem } from '../../../codecs/shards/shard';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import { cutShort } from '../../../core/tensor/plain-slice';
import { warning, type Problem } from '../../../core/model/problem';
import type { StorageInfo } from './metadata';

/** The files that a `.metadata` names, among those that were given. */
export class DataFiles {
  readonly #index: string;
  readonly #byLocation = new Map<string, ByteSource | Problem>();

  constructor(index: string, locations: Iterable<string>, files: FileFinder) {
    this.#index = index;
    for (const location of locations) this.#byLocation.set(location, findListedShard(files, index, location).file);
  }

  get present(): ByteSource[] {
    return [...new Set(this.#byLocation.values())].flatMap((file) => (isProblem(file) ? [] : file));
  }

  get absences(): Problem[] {
    return [...this.#byLocation.values()].filter(isProblem);
  }

  /** The file in which a place can be read, or why it cannot. */
  holding(place: StorageInfo): ByteSource | Problem {
    const file = this.#index;
    const source = this.#byLocation.get(place.location);
    if (!source) return damageIn(file, 'it does not say where a chunk lies');
    if (isProblem(source)) return source;
    if (place.offset + place.length > source.size) return cutShort(source);
    if (!place.transformed) return source;
    const message = `${source.path} was saved through an extension, such as compression, which is not read.`;
    return warning('unsupported', message, { file: source.path });
  }
}
