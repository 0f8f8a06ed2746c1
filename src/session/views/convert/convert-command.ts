import { flagsOf } from '../../../api/convert/flags';
import type { ConvertRequest } from '../../../api/convert/options';
import { chooseOffer, type ConversionSource } from '../../../api/convert/outputs';
import type { OpenCheckpoint } from '../../../api/open/open-checkpoint';
import type { FileOrigin } from '../../../api/open/origin';
import { shellLine } from '../../../core/text/shell';
import { choices, commandPath, unlikeFlag } from '../command';

/** The folder that was opened, or else each thing that was dropped. */
function allPaths({ refs }: FileOrigin): string[] {
  if (refs.every(({ folder }) => folder !== undefined && folder === refs[0].folder)) return ['.'];
  return [...new Set(refs.map(({ path }) => unlikeFlag(path.split('/')[0])))];
}

/** The command runs among the base's files, and a page is not told where other dropped files lie. */
function otherPath(other: OpenCheckpoint, base: FileOrigin, placeholder: string): string {
  const path = commandPath(other);
  return other.origin.fileSet === base.fileSet || path.includes('://') ? path : `${placeholder}/${path}`;
}

export function convertCommand(source: ConversionSource, request: ConvertRequest): string {
  const { origin, checkpoint, adapter, fillFrom } = source;
  const offer = chooseOffer(source, request);
  const paths =
    checkpoint && offer.output.from !== 'images' ? [commandPath(checkpoint), ...choices(checkpoint)] : allPaths(origin);
  const merge = adapter ? ['--merge', otherPath(adapter, origin, 'ADAPTER_FOLDER')] : [];
  const fill = fillFrom ? ['--fill-from', otherPath(fillFrom, origin, 'BASE_FOLDER')] : [];
  // The source's folder has a config.json already.
  const out = offer.output.withSideFiles ? 'converted' : '.';
  return shellLine([
    'tensorglass',
    'convert',
    ...paths,
    ...merge,
    ...fill,
    ...flagsOf(source, offer, request),
    '--out',
    out,
  ]);
}
