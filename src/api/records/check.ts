// The dataset check: one pass that finds what would stop a loader, and exact duplicates.
import { createXXHash128 } from 'hash-wasm';
import { crcFunction } from '../../codecs/checksum';
import { imageState } from '../../codecs/image-defect';
import { isTiff } from '../../codecs/image-type';
import type { Job } from '../../core/io/job';
import { limit } from '../../core/model/limits';
import type { RecordSet } from '../../core/model/records';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withUnchangedFiles } from '../open/origin';
import { allNumbers, visitPayloads } from './contents';
import { CONTENT, DatasetCheck } from './dataset-check';
import { walkedRecords } from './walked';

const DIGEST_WORDS = 4;
/** A record with several images is judged by the worst. */
const WORST_FIRST = ['cut', 'damaged', 'no-image', 'tiff'] as const;

/** Reads every record, unless that has been done. What it finds joins the checkpoint's problems. */
export async function checkDataset(checkpoint: OpenCheckpoint, job: Job): Promise<DatasetCheck> {
  const records = walkedRecords(checkpoint);
  if (checkpoint.scans.dataset) return checkpoint.scans.dataset;
  const check = await withUnchangedFiles([checkpoint.origin], () => readAll(records, job));
  for (const problem of check.problems(records)) checkpoint.scans.addProblem(problem);
  return (checkpoint.scans.dataset = check);
}

async function readAll(records: RecordSet, job: Job): Promise<DatasetCheck> {
  const { walked, hasImages } = records.summary();
  const labelOf = await records.firstLabels(job);
  const [contents, originals] = [new Uint8Array(walked), allNumbers(records)];
  const [hasher, digests] = [await createXXHash128(), new DigestTable(walked)];
  const maxBytes = limit('itemBytes');
  const readable = originals.filter((record) => records.place(record).length <= maxBytes);
  const crc32 = await crcFunction('crc32');
  const counts = { relabelled: 0, whole: 0 };
  await visitPayloads(records, readable, job, (record, payload) => {
    const content = records.contentOf(payload, record);
    if (!content) return void (contents[record] = CONTENT.headerAlone);
    const images = records.imagesOf(payload) ?? [content];
    const states = images.map((image) => imageState(image, crc32) ?? (isTiff(image) ? 'tiff' : 'no-image'));
    contents[record] = CONTENT[WORST_FIRST.find((state) => states.includes(state)) ?? 'whole'];
    for (const state of states) if (state === 'whole') counts.whole++;
    // Records that lack their image are no copies of each other, whatever masks they have.
    if (images[0].length === 0) return;
    hasher.init();
    for (const image of images) hasher.update(image);
    const original = digests.firstWith(hasher.digest('binary'), record);
    originals[record] = original;
    if (labelOf(original) !== labelOf(record) && !Object.is(labelOf(original), labelOf(record))) counts.relabelled++;
  });
  return new DatasetCheck(contents, originals, hasImages, counts);
}

/** An open-addressed hash table of 128-bit digests, in 22 bytes a record. */
class DigestTable {
  readonly #words: Uint32Array;
  readonly #bytes: Uint8Array;
  /** Record numbers plus one. */
  readonly #slots: Uint32Array;

  constructor(count: number) {
    this.#words = new Uint32Array(DIGEST_WORDS * count);
    this.#bytes = new Uint8Array(this.#words.buffer);
    this.#slots = new Uint32Array(Math.ceil(1.5 * count) + 1);
  }

  /** Adds a record, and gives the first that had this digest. */
  firstWith(digest: Uint8Array, record: number): number {
    const slots = this.#slots;
    this.#bytes.set(digest, 4 * DIGEST_WORDS * record);
    let slot = this.#words[DIGEST_WORDS * record] % slots.length;
    while (slots[slot] !== 0 && !this.#same(slots[slot] - 1, record)) slot = (slot + 1) % slots.length;
    return (slots[slot] ||= record + 1) - 1;
  }

  #same(a: number, b: number): boolean {
    for (let word = 0; word < DIGEST_WORDS; word++)
      if (this.#words[DIGEST_WORDS * a + word] !== this.#words[DIGEST_WORDS * b + word]) return false;
    return true;
  }
}
