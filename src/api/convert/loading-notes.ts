// Whether the folder that a conversion is about to write will load. These are the checks of `check`.
import type { Finding } from '../../analysis/findings/findings';
import { tokenEmbedding } from '../../analysis/loading/embedding';
import { FILL, REPAIR, type Listed } from '../../analysis/loading/model';
import { tokenizerFindings } from '../../analysis/loading/tokenizer';
import type { TensorPlan } from '../../convert/plan';
import { groupBy } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import type { MetadataValue } from '../../core/model/metadata';
import type { Note } from '../../core/model/output';
import { ProblemError } from '../../core/model/problem';
import { counted } from '../../core/text/humanize';
import { sideFileKind } from '../../models/file-names';
import type { SideFileContents } from '../../models/side-files';
import { factsOfFiles } from '../../models/tokenizer-facts';
import { readSideFile } from '../check/side-files';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';
import { loadingFindings } from '../scan/loading';
import { judged, type JudgedModel } from './listing';
import type { SideFilePlan } from './side-files';

const ADVICE: Record<string, string> = {
  [REPAIR]: 'Add --repair, or tick Repair in the dialog.',
  [FILL]: 'If the source lacks it too, add --fill-from with its base model, or tick Fill in the dialog.',
};

/** The dialog plans anew at every keystroke, and a vocabulary takes long to parse. */
const parsed = new WeakMap<ByteSource, MetadataValue>();

/** `loader` is the header's `format`. */
export async function loadingNotes(
  checkpoint: OpenCheckpoint,
  written: TensorPlan['written'],
  { config, copied, origins }: SideFilePlan,
  { dequantized, loader = 'pt' }: { dequantized: boolean; loader?: string },
): Promise<Note[]> {
  const parts = new Set(
    checkpoint.entries.flatMap(({ tensor, partOf }) => (partOf && !dequantized ? tensor.name : [])),
  );
  const tensors = written.map(({ source, output: { name, shape, dtype } }): Listed => {
    return { name, shape, dtype, quantized: parts.has(source.name) ? 'part' : undefined };
  });
  const isAdapter = copied.has('adapter_config.json');
  const output = await judged({ tensors, config, isAdapter, hasUsualName: true }, { format: loader });

  const notes: Note[] = [];
  const contents = await withFiles(origins, () => readAll(copied, notes));
  const tokenizer = factsOfFiles(config ? contents.set('config.json', config) : contents);
  const embedding = tokenEmbedding(output.model, output.unwrapped);
  const stored = new Set(checkpoint.all.map(({ tensor }) => tensor.name));
  const findings = [
    // Filling does not replace what the source has, even if that is damaged.
    ...output.findings.map((one) => (one.fix === FILL && stored.has(one.tensor) ? { ...one, fix: undefined } : one)),
    ...inheritedFindings(checkpoint, written, output),
    ...(tokenizer ? tokenizerFindings(tokenizer, embedding && { ...embedding, rows: embedding.shape[0] }) : []),
  ];
  if (config && output.check?.done === false)
    notes.push({ kind: 'info', message: `It is not certain that the output will load. ${output.check.reason}` });
  return [...[...groupBy(findings, ({ kind, severity }) => `${kind} ${severity}`).values()].map(noteOf), ...notes];
}

/** The source's faults that take the values to see, where the output has them too. */
function inheritedFindings(
  checkpoint: OpenCheckpoint,
  written: TensorPlan['written'],
  { model: { architecture, isAdapter } }: JudgedModel,
): Finding[] {
  const isTied = architecture !== undefined && architecture.depth !== 'none' && architecture.isTieStated;
  return loadingFindings(checkpoint).filter(({ kind, tensor }) =>
    kind === 'untied-head'
      ? isTied && written.some(({ source }) => source.name === tensor)
      : kind === 'dead-adapter' && isAdapter,
  );
}

async function readAll(files: Map<string, ByteSource>, notes: Note[]): Promise<SideFileContents> {
  const contents: SideFileContents = new Map();
  for (const [name, file] of files) {
    if (name.includes('/') || (sideFileKind(name) !== 'tokenizer' && name !== 'generation_config.json')) continue;
    try {
      const value = parsed.get(file) ?? (await readSideFile(file));
      parsed.set(file, value);
      contents.set(name, value);
    } catch (thrown) {
      if (!(thrown instanceof ProblemError)) throw thrown;
      const { code, message } = thrown.problem;
      if (code === 'limit') notes.push({ kind: 'info', message: `${message} It was not checked.` });
      else if (code === 'corrupt' || code === 'truncated')
        notes.push({ kind: 'loss', message: `The output will not load as it should. ${message}` });
      else throw thrown;
    }
  }
  return contents;
}

function noteOf(alike: Finding[]): Note {
  const [{ severity, message, fix }] = alike;
  const more = alike.length > 1 ? ` The same goes for ${counted(alike.length - 1, 'more tensor')}.` : '';
  const advice = fix === undefined ? '' : ` ${ADVICE[fix]}`;
  const isFault = severity === 'fault';
  return {
    kind: isFault ? 'loss' : 'info',
    message: `${isFault ? 'The output will not load as it should.' : 'In the output:'} ${message}${more}${advice}`,
    tensors: alike.flatMap(({ tensor }) => tensor || []),
    ...(fix === REPAIR && { remedy: { label: 'Repair', options: { repair: true } } }),
  };
}
