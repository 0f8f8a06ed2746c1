// SentencePiece's tokenizer.model: https://github.com/google/sentencepiece/blob/master/src/sentencepiece_model.proto
import { Message } from '../../codecs/protobuf/read';
import { readBytes, readUpTo, type ByteSource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import { fail } from '../../core/model/problem';

/** GGUF's `token_type` has the same numbers. */
export const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 } as const;

/** The tag of the first field, the pieces. */
const PIECE_TAG = 0x0a;
const ALGORITHMS = ['unigram', 'unigram', 'bpe', 'word', 'char'];

export interface SentencePieceModel {
  /** These three are by id. */
  tokens: string[];
  scores: number[];
  types: number[];
  algorithm: string;
  /** A space is put before the text. */
  addsSpace: boolean;
  removesExtraSpaces: boolean;
  /** The name of the rule by which it rewrites characters, such as nmt_nfkc, if it has one. */
  normalization?: string;
}

/** Llama 3 keeps a text file under the same name. */
export async function isSentencePiece(file: ByteSource): Promise<boolean> {
  return (await readUpTo(file, 0, 1))[0] === PIECE_TAG;
}

export async function readSentencePiece(file: ByteSource): Promise<SentencePieceModel> {
  const { path, size } = file;
  checkLimit('headerBytes', size, path);
  const model = new Message(await readBytes(file, 0, size), path);
  // The settings follow the pieces, so a file that was cut between two pieces lacks them.
  if (!model.has(2)) fail('truncated', `${path} is cut short: it has none of the settings that follow the pieces.`);
  const [tokens, scores, types]: [string[], number[], number[]] = [[], [], []];
  for (const piece of model.eachMessage(1, 'metadataValues')) {
    const score = piece.runs(2).at(-1);
    tokens.push(piece.text(1));
    scores.push(score?.length === 4 ? new DataView(score.buffer, score.byteOffset).getFloat32(0, true) : 0);
    types.push(piece.int(3) || TOKEN_TYPES.normal);
  }
  const normalizer = model.message(3);
  const isOn = (field: number): boolean => !normalizer.has(field) || normalizer.int(field) !== 0;
  return {
    tokens,
    scores,
    types,
    algorithm: ALGORITHMS[model.message(2).int(3)] ?? 'unknown',
    addsSpace: isOn(3),
    removesExtraSpaces: isOn(4),
    normalization: normalizer.bytes(2).length > 0 ? normalizer.text(1) : undefined,
  };
}
