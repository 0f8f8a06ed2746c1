// The bytes of a saved scan. docs/saved-scans.md describes them: a change to a key needs a new version, and a migration.
import { decode, encode } from 'cborg/extended';
import type { Finding } from '../../analysis/findings/findings';
import { heightsOf, sketchOf } from '../../core/model/sketch';
import { hexDigest } from '../../codecs/hex-digest';
import { concatBytes, decodeText, encodeText } from '../../core/io/bytes';
import type { FileIdentity } from '../../platform/scan-store';
import type { TensorScan } from './scan-tensor';

const FORMAT = 'tensorglass-scan';
const VERSION = 1;
const NEWLINE = 0x0a;

export interface SavedScan {
  /** All of the checkpoint's files. */
  files: FileIdentity[];
  /** Only those that were read without fault. */
  tensors: [name: string, scan: TensorScan][];
  /** The same for quantized weights, which can have the name of one of their parts. */
  weights?: [name: string, scan: TensorScan][];
  /** The walk through a record file. */
  records?: unknown;
  /** The keys of the checksums and replicas that took a pass of their own, and were good. */
  checks?: string[];
  /** Present once all tensors were held against each other. */
  duplicates?: Finding[];
}

export async function encodeScan(scan: SavedScan): Promise<{ bytes: Uint8Array; sha256: string }> {
  const body = encode(withSketches(scan, heightsOf));
  const sha256 = await hexDigest(body);
  const head = `${JSON.stringify({ format: FORMAT, version: VERSION, length: body.length, sha256 })}\n`;
  return { bytes: concatBytes([encodeText(head), body]), sha256 };
}

/** The scan, or why it is none, as the end of a sentence. A `later` one is valid, and must not be removed. */
export async function decodeScan(bytes: Uint8Array): Promise<SavedScan | { defect: string; later?: boolean }> {
  const start = bytes.indexOf(NEWLINE) + 1;
  if (start === 0) return { defect: 'is cut short' };
  const head = parseHead(bytes.subarray(0, start));
  if (head?.format !== FORMAT) return { defect: 'is damaged' };
  if (head.version !== VERSION)
    return { defect: `is of version ${String(head.version)}, which this Tensorglass does not read`, later: true };
  const body = bytes.subarray(start);
  if (body.length < Number(head.length)) return { defect: 'is cut short' };
  return (await hexDigest(body)) === head.sha256
    ? (withSketches(decode(body) as SavedScan, sketchOf) as SavedScan)
    : { defect: 'is damaged' };
}

/** A file has each sketch as a list of numbers, of any scale. */
function withSketches(scan: SavedScan, convert: (sketch: never) => unknown): object {
  const converted = (results: SavedScan['tensors']): unknown[] =>
    results.map(([name, { summary, ...rest }]) => {
      const spread = summary?.spread && { ...summary.spread, sketch: convert(summary.spread.sketch as never) };
      return [name, { ...rest, summary: summary && { ...summary, spread } }];
    });
  return { ...scan, tensors: converted(scan.tensors), weights: converted(scan.weights ?? []) };
}

function parseHead(line: Uint8Array): Record<string, unknown> | undefined {
  try {
    return JSON.parse(decodeText(line)) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}
