// Which of the formats' outputs a source can become, which is the default, and what its files are called.
import { isImagePath } from '../../codecs/image-type';
import { baseName, withoutExtension } from '../../core/io/paths';
import { fail, type Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { Format } from '../../formats/format';
import { WRITTEN_FORMATS } from '../../formats/registry';
import type { Output } from '../../formats/writer';
import type { Like } from '../layouts/like';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { FileOrigin } from '../open/origin';
import type { ConvertRequest } from './options';
import { weightsStem } from './side-files';

const EXTENSIONS =
  /(\.(safetensors|index|json|npz|npy|rec|pbr|tfrecords?(\.gz)?|ckpt|pt|pth|bin|tar|gguf|onnx|params|metadata))+$/i;
/** In the name of a set of record files. */
const SHARD_NUMBER = /([-_.]|\.part)?\*([-_]of[-_]\d+)?/;
const NOT_IN_NAMES = /[/\\:*?"<>|\p{Cc}\p{Cf}]/gu;

/** What there is to convert. A folder of images has no checkpoint. */
export interface ConversionSource {
  origin: FileOrigin;
  checkpoint?: OpenCheckpoint;
  /** To be merged into it. */
  adapter?: OpenCheckpoint;
  /** The model from which its missing tensors are taken. */
  fillFrom?: OpenCheckpoint;
  /** The other checkpoints whose mean with it is written. */
  average?: OpenCheckpoint[];
  /** Where it has no config or no tokenizer, they come from here. */
  like?: Like;
  /** Why checkpoints did not open that may have been meant in its place. */
  unopened?: Problem[];
}

export function checkpointOf({ checkpoint }: ConversionSource): OpenCheckpoint {
  return checkpoint ?? fail('unsupported', 'No checkpoint is open.');
}

/** The checkpoints that are read besides the source's own. */
export function othersOf({ adapter, fillFrom, average = [] }: ConversionSource): OpenCheckpoint[] {
  return [adapter, fillFrom, ...average].filter((other) => other !== undefined);
}

export interface Offer {
  format: Format;
  output: Output;
  /** What `to` chooses. */
  target: { id: string; label: string };
  /** For messages: the target, with the content where there are several. */
  title: string;
}

/** What takes records out of their format comes first. */
export const ALL_OFFERS: readonly Offer[] = WRITTEN_FORMATS.flatMap((format: Format) =>
  (format.outputs ?? []).map((output, _, all) => ({
    format,
    output,
    target: output.target ?? { id: format.id, label: format.name },
    title:
      output.target?.id ?? (all.filter(({ target }) => !target).length > 1 ? `${format.id} (${output.id})` : format.id),
  })),
).sort((a, b) => Number(extractsRecords(b)) - Number(extractsRecords(a)));

/** It holds a whole model, with its settings and its tokenizer. */
export function writesModel({ format, output }: Offer, { checkpoint }: ConversionSource): boolean {
  return output.withSideFiles === true || (format.id === 'gguf' && checkpoint?.found.format !== format);
}

function extractsRecords({ output }: Offer): boolean {
  return output.target !== undefined && output.from === 'records';
}

/** What the source lacks for this output, if anything. */
function lackFor({ format, output }: Offer, { origin, checkpoint }: ConversionSource): string | undefined {
  if (output.from === 'images') return origin.fileSet.all.some(({ path }) => isImagePath(path)) ? undefined : 'images';
  if (!checkpoint) return 'a checkpoint';
  const ownRecords = checkpoint.contents.records !== undefined && checkpoint.found.format.id === format.id;
  if (output.from === 'records') {
    const { sources = [format], needsImages } = output;
    const summary =
      sources.some(({ id }) => id === checkpoint.found.format.id) && checkpoint.contents.records?.summary();
    if (summary && (summary.hasImages || !needsImages)) return undefined;
    return `a ${sources.map(({ name }) => name).join(' or ')} file${needsImages ? ' of images' : ''}`;
  }
  if (output.withSideFiles && checkpoint.entries.length === 0) return 'tensors';
  // Records that hold no tensors go into other formats as bytes.
  const hasTensors = checkpoint.entries.length > 0 || (output.from === 'tensors' && !ownRecords);
  return hasTensors ? undefined : 'tensors';
}

export function offersFor(source: ConversionSource): Offer[] {
  return ALL_OFFERS.filter((offer) => lackFor(offer, source) === undefined);
}

/** Whether the request is for the images among the files, whatever checkpoint may lie beside them. */
export function packsImages({ origin, checkpoint }: ConversionSource, { to, content }: ConvertRequest): boolean {
  return offersFor({ origin }).some(
    ({ target, output }) => (!to || target.id === to) && (content ? output.id === content : !checkpoint),
  );
}

export function chooseOffer(source: ConversionSource, { to, content }: ConvertRequest): Offer {
  const ofTarget = ALL_OFFERS.filter(({ target }) => !to || target.id === to);
  if (ofTarget.length === 0) {
    const targets = new Set(ALL_OFFERS.map(({ target }) => target.id));
    fail('bad-option', `"${to}" cannot be written. The targets are ${listed([...targets], Infinity)}.`);
  }
  const asked = ofTarget.filter(({ output }) => !content || output.id === content);
  if (asked.length === 0) {
    const contents = new Set(ofTarget.map(({ output }) => output.id));
    fail('bad-option', `There is no content "${content}"${to ? ` for ${to}` : ''}, only ${listed([...contents])}.`);
  }
  const possible = asked.filter((offer) => lackFor(offer, source) === undefined);
  const keepsTensors =
    !to && source.checkpoint?.entries.length ? possible.find(({ output }) => output.from === 'tensors') : undefined;
  const name = source.checkpoint?.found.name ?? 'what was given';
  return (
    keepsTensors ??
    possible.at(0) ??
    fail(
      'bad-option',
      `${asked[0].title} is written from ${lackFor(asked[0], source)}, so it cannot be made of ${name}.`,
    )
  );
}

/** Apart from the source's name, whatever the target, unless the output goes with the source. */
export function defaultName({ checkpoint }: ConversionSource, { output }: Offer): string {
  if (!checkpoint || output.from === 'images') return 'images';
  if (output.withSideFiles) return weightsStem(checkpoint);
  const source = baseName(checkpoint.found.name.replace(/\/$/, '')).replace(SHARD_NUMBER, '');
  const stem = output.companion ? withoutExtension(source) : source.replace(EXTENSIONS, '');
  const safe = stem.replace(NOT_IN_NAMES, '_').replace(/^\.+/, '') || 'checkpoint';
  return output.companion ? safe : `${safe}-converted`;
}

export function checkedName(name: string): string {
  const stem = name.trim();
  if (stem === '' || stem.startsWith('.') || stem.search(NOT_IN_NAMES) >= 0)
    fail('bad-option', 'The name must not be empty, begin with a dot, or have any of / \\ : * ? " < > | in it.');
  return stem;
}
