import { readUpTo, type ByteSource } from '../../../../core/io/byte-source';
import { Job } from '../../../../core/io/job';
import type { DecodedRecord } from '../../../../core/model/records';
import { payloadOf, readFrame, showsMlIo, type Dialect, type Frame } from '../framing';
import { irHeader } from './ir-header';
import { decodePlain, isImage, isText, MAX_DAMAGE_BYTES, mostFit, SAMPLES, type Sample } from '../../samples';
import type { PayloadKind } from './payload-kind';
import { resync } from '../walk/resync';
import { sageMaker } from './sagemaker';
import { tensorRecords } from './tensor-records';

const HEAD_BYTES = 2 ** 14;
/** A protobuf message must be parsed whole to be recognised. */
const MESSAGE_BYTES = 2 ** 24;

export const text: PayloadKind = { name: 'text', fits: isText };
const images: PayloadKind = { name: 'images', fits: isImage };
const bytes: PayloadKind = { name: 'bytes', fits: () => true };

const KINDS = [tensorRecords, sageMaker, images, text, irHeader];

export interface Guess {
  dialect: Dialect;
  kind: PayloadKind;
  hasImages: boolean;
}

/** Judges by the first few records. */
export async function guessPayload(source: ByteSource): Promise<Guess> {
  const frames = await firstFrames(source);
  const dialect = frames.some(showsMlIo) ? 'ml-io' : 'dmlc';
  const payloads = frames.map((frame) => payloadOf(source, frame, dialect)).filter(({ size }) => size > 0);
  const samples = await Promise.all(payloads.map(sampleOf));
  const kind = KINDS.find((candidate) => mostFit(samples, (sample) => candidate.fits(sample))) ?? bytes;
  const decoded = kind === sageMaker ? [] : await Promise.all(payloads.map((payload) => decodeAs(kind, payload)));
  return { dialect, kind, hasImages: decoded.some(({ image }) => image) };
}

export async function decodeAs(kind: PayloadKind, payload: ByteSource): Promise<DecodedRecord> {
  return (await kind.decode?.(payload)) ?? decodePlain(payload);
}

async function sampleOf(payload: ByteSource): Promise<Sample> {
  const head = await readUpTo(payload, 0, HEAD_BYTES);
  const mayBeMessage = (head[0] === 0x0a || head[0] === 0x12) && payload.size <= MESSAGE_BYTES;
  return { head: mayBeMessage ? await readUpTo(payload, 0, payload.size) : head, length: payload.size };
}

async function firstFrames(source: ByteSource): Promise<Frame[]> {
  const frames: Frame[] = [];
  for (let offset = 0, tries = 0; tries < SAMPLES && offset < source.size; tries++) {
    const frame = await readFrame(source, offset);
    if (typeof frame !== 'string') frames.push(frame);
    offset = typeof frame === 'string' ? await resync(source, offset, offset + MAX_DAMAGE_BYTES, new Job()) : frame.end;
  }
  return frames;
}
