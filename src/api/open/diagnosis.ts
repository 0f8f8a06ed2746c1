// Files that people take for checkpoints, each with what to do about it.
import { looksLikeJson, openingText } from '../../codecs/text/text-file';
import { isZip } from '../../containers/zip/probe';
import { decodeText, hasMagic } from '../../core/io/bytes';
import { baseName } from '../../core/io/paths';
import { byteSize, grouped } from '../../core/text/humanize';
import { error, type Problem } from '../../core/model/problem';
import type { Probe } from '../../formats/format';

export interface Diagnosis {
  /**
   * - `stand-in`: what a failed download leaves. It is certainly not the file that its name promises.
   * - `blank`: empty or all zeros, which a raw data file may rightly be.
   * - `unfinished`: a download or a save under its temporary name.
   * - `foreign`: an intact file that is not read.
   * - `report`: a saved report, which describes a checkpoint and has none of its values.
   */
  kind: 'stand-in' | 'blank' | 'unfinished' | 'foreign' | 'report';
  /** It is what a save left, so it is worth a word whatever its name. */
  isSave?: boolean;
  problem: Problem;
}

/** Chrome, Firefox, Hugging Face, Safari, old Edge, Opera and WinSCP, and last TensorFlow's own saves. */
const UNFINISHED = /(?<=[^/])\.(crdownload|part|incomplete|download|partial|opdownload|filepart|tempstate\d+)$/i;
const FAILED_SAVE = /\.tempstate\d+$/i;
const HTML = /^\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)?<(!doctype html|html|head|body)[\s>]/i;
const LFS = /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1\s/;

const ARCHIVES: { name: string; magic: string; at?: number; tool: string }[] = [
  { name: 'gzip', magic: '\x1f\x8b\x08', tool: 'gunzip' },
  { name: 'bzip2', magic: '1AY&SY', at: 4, tool: 'bunzip2' },
  { name: 'xz', magic: '\xfd7zXZ\0', tool: 'unxz' },
  { name: 'Zstandard', magic: '\x28\xb5\x2f\xfd', tool: 'unzstd' },
  { name: 'LZ4', magic: '\x04\x22\x4d\x18', tool: 'unlz4' },
  { name: 'tar', magic: 'ustar', at: 257, tool: 'tar -xf' },
  { name: '7-Zip', magic: '7z\xbc\xaf\x27\x1c', tool: '7z x' },
  { name: 'RAR', magic: 'Rar!\x1a\x07', tool: 'unrar x' },
];

/** The name that an unfinished download or save will have. Undefined for any other file. */
export function finishedName(path: string): string | undefined {
  return UNFINISHED.test(path) ? path.replace(UNFINISHED, '') : undefined;
}

export function diagnose(probe: Probe): Diagnosis | undefined {
  const { path } = probe;
  const finished = finishedName(path);
  if (finished !== undefined) {
    const message = FAILED_SAVE.test(path)
      ? `${path} is what a TensorFlow save leaves if it fails or is still running, so ${baseName(finished)} was not completed by it. It is not read. Once no job is writing, delete it and use an earlier step.`
      : `${path} is an unfinished download, whose values may be absent or still zero. Let it finish or download it again. To see what has arrived, rename a copy to ${baseName(finished)}.`;
    return { kind: 'unfinished', isSave: FAILED_SAVE.test(path), problem: error('truncated', message, { file: path }) };
  }
  for (const [kind, describe] of TESTS) {
    const words = describe(probe);
    if (words) return { kind, problem: error('not-a-checkpoint', `${path} ${words}`, { file: path }) };
  }
  return undefined;
}

/** For a zip file that no reader took. One that was taken and failed is a damaged checkpoint instead. */
export function diagnoseZip(probe: Probe): Diagnosis | undefined {
  const { path, head } = probe;
  if (!isZip(head)) return undefined;
  const words = 'is a zip archive. Unpack it first (unzip), and open what is inside.';
  return { kind: 'foreign', problem: error('not-a-checkpoint', `${path} ${words}`, { file: path }) };
}

/** Each gives the rest of a sentence that begins with the file's name. */
const TESTS: [Diagnosis['kind'], (probe: Probe) => string | undefined][] = [
  ['stand-in', lfsPointer],
  ['stand-in', htmlPage],
  ['report', savedReport],
  ['blank', blank],
  ['foreign', archive],
  ['foreign', otherFormat],
];

function opening(head: Uint8Array): string {
  return decodeText(head.subarray(0, 1024)).trimStart();
}

function lfsPointer({ head }: Probe): string | undefined {
  const text = opening(head);
  if (!LFS.test(text)) return undefined;
  const size = Number(/^size (\d{1,15})\s*$/m.exec(text)?.[1]);
  const real = Number.isNaN(size) ? 'real file' : `real file of ${byteSize(size)} (${grouped(size)} bytes)`;
  return `is a Git LFS pointer, not the ${real}. Run "git lfs pull" in its repository, or download the file itself.`;
}

function htmlPage({ head }: Probe): string | undefined {
  if (!HTML.test(opening(head))) return undefined;
  return 'is an HTML page, such as a server sends for an error, a sign-in or a preview. Download the file again from its direct link.';
}

/** Its version is its first key, or among the last if its keys were sorted. */
function savedReport({ head, tail }: Probe): string | undefined {
  if (!looksLikeJson(head) || ![head, tail].some((end) => /(?<!\\)"reportVersion"\s*:/.test(openingText(end))))
    return undefined;
  return 'is a saved report, which has no values. Open it alone in the page, or give it to "diff" or "check --against".';
}

function blank({ size, head, tail }: Probe): string | undefined {
  if (size === 0) return 'is empty (0 bytes). Its save or download may have failed: copy or download it again.';
  const isZero = (bytes: Uint8Array): boolean => bytes.length > 0 && bytes.every((byte) => byte === 0);
  if (!isZero(head) || !isZero(tail)) return undefined;
  const zeros = head.length === size ? 'is all zeros' : 'has only zeros at its start and end';
  return `${zeros}, like an unfinished download or copy whose space was reserved. Let it finish, or download it again.`;
}

function archive({ path, head }: Probe): string | undefined {
  const found = ARCHIVES.find(({ magic, at }) => hasMagic(head, magic, at));
  if (!found) return undefined;
  const isTar = found.name !== 'tar' && /\.(tar\.\w+|tgz|tbz2?|txz)$/i.test(path);
  const what = isTar ? `a tar archive compressed with ${found.name}` : `a ${found.name} archive`;
  return `is ${what}. Unpack it first (${isTar ? 'tar -xf' : found.tool}), and open what is inside.`;
}

function otherFormat({ head }: Probe): string | undefined {
  const unread = (what: string, advice: string): string => `is ${what}, which Tensorglass does not read. ${advice}`;
  if (['lmgg', 'fmgg', 'tjgg'].some((magic) => hasMagic(head, magic))) {
    return unread('a GGML model from before GGUF', 'Download a GGUF version, or convert it with llama.cpp.');
  }
  return undefined;
}
