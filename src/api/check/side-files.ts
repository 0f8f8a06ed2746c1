// The files that a loader needs beside the weights. One that is cut or empty stops it as surely as a cut tensor.
import { walkFields } from '../../codecs/protobuf/read';
import { Window } from '../../codecs/window';
import { groupBy, sumOf } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import { baseName } from '../../core/io/paths';
import type { MetadataValue } from '../../core/model/metadata';
import { fail, ProblemError, toProblem } from '../../core/model/problem';
import { counted } from '../../core/text/humanize';
import { sideFileKind } from '../../models/file-names';
import { readTextOrJson, type SideFileContents } from '../../models/side-files';
import { factsOfFiles, tokenCount } from '../../models/tokenizer-facts';
import { linesOf } from '../../models/tokenizers/contents';
import type { Catalog } from '../open/catalog';
import { narrowedTo, withUnchangedFiles } from '../open/origin';
import { publishedDigests, verifyDigests } from './file-digests';
import { emptyPart, type Part } from './part';

const WINDOW_BYTES = 2 ** 16;

/** A part for each kind among one folder's side files. `quick` leaves out their SHA-256. */
export async function checkSideFiles(catalog: Catalog, files: ByteSource[], quick: boolean, job: Job): Promise<Part[]> {
  const { origin, discovery } = catalog;
  const parts: Part[] = [];
  const contents: SideFileContents = new Map();
  for (const [kind = 'file', own] of groupBy(files, ({ path }) => sideFileKind(path))) {
    const part = { ...emptyPart(own[0].path, kind, 'read'), bytes: sumOf(own, ({ size }) => size) };
    const skipped: string[] = [];
    job.expect(part.bytes);
    for (const file of own) {
      try {
        const standIn = discovery.diagnoses.get(file.path);
        if (standIn?.kind === 'stand-in') throw new ProblemError(standIn.problem);
        const value = await withUnchangedFiles([narrowedTo(origin, [file.path])], () => readSideFile(file));
        contents.set(baseName(file.path), value);
      } catch (thrown) {
        const problem = { ...toProblem(thrown, file.path), file: file.path };
        // A long run's log can pass the size limit without being damaged.
        if (problem.code === 'limit' && kind !== 'config') skipped.push(`${problem.message} It was not checked.`);
        else part.problems.push(problem);
      }
      await job.step(file.size);
    }
    const digests = publishedDigests(
      origin,
      own.map(({ path }) => path),
    );
    if (!quick) part.problems.push(...(await verifyDigests(origin, digests, job)));
    const name = kind === 'tokenizer' ? kind : 'side-files';
    parts.push({
      ...part,
      contents: counted(own.length, 'file'),
      checks: [{ name, done: skipped.length === 0, reason: skipped.join(' ') || undefined }],
    });
  }
  const tokenizer = factsOfFiles(contents);
  const tokens = tokenizer && counted(tokenCount(tokenizer), 'token');
  return parts.map((part) => (part.kind === 'tokenizer' && tokens ? { ...part, tokenizer, contents: tokens } : part));
}

/** A list of tokens gives only how many there are. Throws if the file is not whole. */
export async function readSideFile(file: ByteSource): Promise<MetadataValue> {
  const { path, size } = file;
  const name = baseName(path);
  // A vocabulary of single characters has no merges.
  if (size === 0 && name !== 'merges.txt')
    fail('truncated', `${path} is empty (0 bytes). Its save or download may have failed: copy or download it again.`);
  if (name.endsWith('.model')) return countPieces(file);
  const value = await readTextOrJson(name, file);
  return name === 'vocab.txt' ? (linesOf(value)?.length ?? 0) : value;
}

async function countPieces(file: ByteSource): Promise<number> {
  const { isSentencePiece } = await import('../../models/tokenizers/sentencepiece');
  if (!(await isSentencePiece(file))) return 0;
  const counts = new Map<number, number>();
  for await (const { number } of walkFields(
    new Window(file, WINDOW_BYTES),
    { offset: 0, length: file.size },
    file.path,
  ))
    counts.set(number, (counts.get(number) ?? 0) + 1);
  // The settings follow the pieces, so a file that was cut between two pieces lacks them.
  if (counts.size === 1) fail('truncated', `${file.path} is cut short: it has pieces, but none of the settings.`);
  return counts.get(1) ?? 0;
}
