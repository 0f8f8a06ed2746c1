// Results for damaged tensors are never saved, since the cause may have been the disk or the network.
import { mayHaveHoles } from '../../analysis/findings/holes';
import { hexDigest } from '../../codecs/hex-digest';
import { encodeText } from '../../core/io/bytes';
import type { Job } from '../../core/io/job';
import { folderOf } from '../../core/io/paths';
import { fail } from '../../core/model/problem';
import type { FileIdentity, ScanStore } from '../../platform/scan-store';
import type { Check } from '../open/checks';
import { isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { refsHolding } from '../open/origin';
import type { SavedScan } from './saved-format';
import type { TensorScan } from './scan-tensor';
import { storeScan } from './store-results';

/** A killed task loses the work since it last saved, and every save is another file. */
const SAVE_EVERY = { shareOfElapsed: 0.1, minMs: 1000, maxMs: 60_000 };

const byCheckpoint = new WeakMap<OpenCheckpoint, Promise<SavedScans | undefined>>();

/** The first releases did not look for holes, so a tensor that has zeros enough for one is scanned anew. */
function lacksHoles({ tensor, partOf }: Entry, { summary, holes }: TensorScan): boolean {
  return !holes && !partOf && summary !== undefined && mayHaveHoles(tensor, summary.stats);
}

/** A checkpoint's saved scans: it takes up those that still match its files, and adds to them if the store is written. */
export class SavedScans {
  readonly #checkpoint: OpenCheckpoint;
  readonly #store: ScanStore;
  readonly #files: FileIdentity[];
  readonly #prefix: string;
  readonly #seen = new Set<string>();
  readonly #saved = { entries: new Set<Entry>(), records: false, duplicates: false };
  /** By key, the checks that have passed, and whether the store has that. */
  readonly #passed = new Map<string, boolean>();
  /** Read, and not yet taken up: the tensors of a record file are listed only after its walk. */
  #waiting: SavedScan[] = [];
  readonly #began = performance.now();
  #savedAt = this.#began;

  private constructor(checkpoint: OpenCheckpoint, store: ScanStore, files: FileIdentity[], prefix: string) {
    this.#checkpoint = checkpoint;
    this.#store = store;
    this.#files = files;
    this.#prefix = prefix;
  }

  /** Undefined where there is no store. */
  static of(checkpoint: OpenCheckpoint): Promise<SavedScans | undefined> {
    const saved = byCheckpoint.get(checkpoint) ?? SavedScans.#identify(checkpoint);
    byCheckpoint.set(checkpoint, saved);
    return saved;
  }

  static async #identify(checkpoint: OpenCheckpoint): Promise<SavedScans | undefined> {
    const { origin, found, paths } = checkpoint;
    const store = origin.platform.scans;
    if (!store) return undefined;
    const refs = refsHolding(origin, paths);
    const identities = await Promise.all(refs.map((ref) => store.identify(ref)));
    const files = identities.filter((identity) => identity !== undefined);
    if (files.length < identities.length) {
      const why = `${found.name} is on a server that gives no ETag or time, so a change in it could not be noticed`;
      if (store.write) fail('not-saved', `${why}, and its scan is not saved.`);
      store.noteAbsent(found.name);
      return undefined;
    }
    // Whichever path led to the checkpoint, and so whatever it is called here, it has one key.
    const key = JSON.stringify([found.format.id, files[0].address, paths[0].slice(refs[0].path.length)]);
    return new SavedScans(checkpoint, store, files, `${(await hexDigest(encodeText(key))).slice(0, 16)}-`);
  }

  /** Reads what the store has gained since the last call. A walk through records is taken up at once. */
  async load(job: Job, fresh = false): Promise<void> {
    const { decodeScan } = await import('./saved-format');
    for (const name of await this.#store.list(this.#prefix, fresh)) {
      if (this.#seen.has(name)) continue;
      await job.step();
      this.#seen.add(name);
      const scan = await this.#store.read(name).then(decodeScan, () => ({ defect: 'cannot be read', later: true }));
      const change = 'files' in scan ? this.#changeSince(scan.files) : undefined;
      if ('defect' in scan) await this.#store.reject(name, scan.defect, scan.later ?? false);
      else if (change) await this.#store.reject(name, `is stale, as ${change}`, false);
      else this.#waiting.push(scan);
    }
    const walk = this.#waiting.find(({ records }) => records)?.records;
    if (walk && this.#checkpoint.recordsPending) this.#checkpoint.contents.records?.restore(walk);
    this.#saved.records ||= walk !== undefined;
  }

  /** Gives the tensors what `load` has read. */
  apply(): void {
    const checkpoint = this.#checkpoint;
    if (this.#waiting.length === 0) return;
    const [storedByName, byName] = [checkpoint.entries, checkpoint.weights].map(
      (entries) => new Map(entries.map((entry) => [entry.tensor.name, entry])),
    );
    const take = (entry: Entry | undefined, scan: TensorScan): void => {
      if (!entry || lacksHoles(entry, scan)) return;
      if (!entry.scanned) storeScan(checkpoint, entry, scan);
      this.#saved.entries.add(entry);
    };
    for (const { tensors, weights = [], checks = [], duplicates } of this.#waiting.splice(0)) {
      for (const key of checks) this.#passed.set(key, true);
      for (const [name, scan] of tensors) take(storedByName.get(name), scan);
      for (const [name, scan] of weights) if (byName.get(name)?.recipe) take(byName.get(name), scan);
      if (!duplicates) continue;
      checkpoint.scans.duplicates = new Map(duplicates.map((one) => [byName.get(one.tensor)?.id ?? -1, one]));
      checkpoint.scans.changed();
      this.#saved.duplicates = true;
    }
  }

  hasPassed(check: Check): boolean {
    return this.#passed.has(this.#keyOf(check));
  }

  addPassed(check: Check): void {
    if (!this.hasPassed(check)) this.#passed.set(this.#keyOf(check), false);
  }

  /** Without the folders that lead to the checkpoint, which depend on the path that was given. */
  #keyOf({ key }: Check): string {
    return key.replaceAll(`"${folderOf(this.#checkpoint.paths[0])}`, '"');
  }

  get hasWalk(): boolean {
    return this.#saved.records;
  }

  noteAbsent(what: string): void {
    this.#store.noteAbsent(what);
  }

  /** Saves, if enough work has been done since the last time. */
  async saveAtTimes(): Promise<void> {
    const { shareOfElapsed, minMs, maxMs } = SAVE_EVERY;
    const now = performance.now();
    if (now - this.#savedAt >= Math.min(maxMs, Math.max(minMs, shareOfElapsed * (now - this.#began))))
      await this.save();
  }

  /** Writes what has been learned and is not yet in the store. Damage is not saved: it may be a passing fault of the disk. */
  async save(): Promise<void> {
    const { write } = this.#store;
    if (!write) return;
    this.#savedAt = performance.now();
    const { all, contents, recordsPending, scans, isScanned } = this.#checkpoint;
    const saved = this.#saved;
    const unsaved = all.filter((entry) => entry.scanned && isWhole(entry) && !saved.entries.has(entry));
    const [tensors, weights] = [false, true].map((computed) =>
      unsaved.flatMap(({ tensor, scan, recipe }): SavedScan['tensors'] =>
        scan && Boolean(recipe) === computed ? [[tensor.name, scan]] : [],
      ),
    );
    const records = recordsPending || saved.records ? undefined : contents.records?.snapshot();
    const duplicates = scans.duplicates && isScanned && !saved.duplicates ? [...scans.duplicates.values()] : undefined;
    const checks = [...this.#passed].flatMap(([key, isSaved]) => (isSaved ? [] : key));
    if (unsaved.length + checks.length === 0 && !records && !duplicates) return;
    for (const key of checks) this.#passed.set(key, true);
    for (const entry of unsaved) saved.entries.add(entry);
    saved.records ||= records !== undefined;
    saved.duplicates ||= duplicates !== undefined;
    const { encodeScan } = await import('./saved-format');
    const { bytes, sha256 } = await encodeScan({ files: this.#files, tensors, weights, records, checks, duplicates });
    const name = `${this.#prefix}${sha256.slice(0, 16)}.scan`;
    this.#seen.add(name);
    await write(name, bytes);
  }

  #changeSince(before: FileIdentity[]): string | undefined {
    const versions = new Map(before.map(({ address, version }) => [address, version]));
    const changed = this.#files.find(({ address, version }) => versions.get(address) !== version);
    if (changed) return `${changed.address} ${versions.has(changed.address) ? 'has changed' : 'is new'}`;
    const gone = before.find(({ address }) => !this.#files.some((file) => file.address === address));
    return gone && `${gone.address} is gone`;
  }
}
