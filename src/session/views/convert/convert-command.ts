import { flagsOf } from '../../../api/convert/flags';
import type { ConvertRequest } from '../../../api/convert/options';
import { chooseOffer, type ConversionSource } from '../../../api/convert/outputs';
import type { FileOrigin } from '../../../api/open/origin';
import { shellLine } from '../../../core/text/shell';
import { choices, commandPaths, isPacked, unlikeFlag } from '../command';

/** The folder that was opened, or else each thing that was dropped. */
function allPaths({ refs }: FileOrigin): string[] {
  if (refs.every(({ folder }) => folder !== undefined && folder === refs[0].folder)) return ['.'];
  return [...new Set(refs.map(({ path }) => unlikeFlag(path.split('/')[0])))];
}

/** Undefined where no line would run. */
export function convertCommand(source: ConversionSource, request: ConvertRequest): string | undefined {
  const { origin, checkpoint, adapter, fillFrom, average = [], like } = source;
  const offer = chooseOffer(source, request);
  const others = [
    ...(adapter ? [{ flag: '--merge', other: adapter }] : []),
    ...(fillFrom ? [{ flag: '--fill-from', other: fillFrom }] : []),
    ...average.map((other) => ({ flag: '--average', other })),
  ];
  // A page is not told where the folder of a config lies.
  if (like) return undefined;
  // These flags cannot choose among the checkpoints of an archive.
  if (others.some(({ other }) => isPacked(other) && other.origin.fileSet === origin.fileSet)) return undefined;
  const main = offer.output.from === 'images' ? undefined : checkpoint;
  const paths = main ? commandPaths([main, ...others.map(({ other }) => other)]) : allPaths(origin);
  if (!paths) return undefined;
  const sources = main
    ? [paths[0], ...choices(main), ...others.flatMap(({ flag }, at) => [flag, paths[at + 1]])]
    : paths;
  // The source's folder has a config.json already.
  const out = offer.output.withSideFiles ? 'converted' : '.';
  const chosen = Object.entries(main?.contents.records?.summary().features?.chosen ?? {});
  const features = chosen.flatMap(([use, name]) => (typeof name === 'string' ? [`--${use}-feature`, name] : []));
  return shellLine([
    'tensorglass',
    'convert',
    ...sources,
    ...features,
    ...flagsOf(source, offer, request),
    '--out',
    out,
  ]);
}
