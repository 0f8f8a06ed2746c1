import { inOrder } from '../../convert/notes';
import { toOutput } from '../../convert/output-tensor';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import type { Ranges } from '../../core/model/records';
import { parseRanges } from '../../core/text/typed';
import type { OutputTensor } from '../../formats/writer';
import type { Entry } from '../open/entry';
import { withFiles, type FileOrigin } from '../open/origin';
import { rangesWhere } from '../records/query';
import { walkedRecords } from '../records/walked';
import { withChecksums } from './checksums';
import { entryNamed, rootOf } from './choice';
import { withFileName } from './file-name';
import { asModels } from './model-source';
import { optionsOf, type ConvertRequest } from './options';
import { checkedName, checkpointOf, chooseOffer, defaultName, type ConversionSource, type Offer } from './outputs';
import { changesOf, checkApplicable, parseOptions } from './parse-options';
import type { Plan } from './plan';
import { defectOf } from './source-tensors';
import { planWeights } from './weight-plan';

/** Works out the files and the losses of a request, and reads only what a filter of records needs. `job` also does the reading that comes later. */
export async function planConversion(source: ConversionSource, request: ConvertRequest, job: Job): Promise<Plan> {
  const offer = chooseOffer(source, request);
  checkApplicable(request, offer);
  const [models, notes] = await asModels(source, offer);
  const likeOrigins = source.like ? [source.like.origin] : [];
  const plan = await withFiles(likeOrigins, () => planOutput(models, offer, request, job));
  const files = withFileName(plan.files, request);
  return {
    ...plan,
    files: request.checksums && files.length > 0 ? withChecksums(files) : files,
    notes: notes.length > 0 ? inOrder([...notes, ...plan.notes]) : plan.notes,
    origins: [...(plan.origins ?? []), ...likeOrigins],
    model: models.checkpoint,
  };
}

async function planOutput(source: ConversionSource, offer: Offer, request: ConvertRequest, job: Job): Promise<Plan> {
  const { output, format } = offer;
  if (source.adapter && output.from !== 'tensors')
    fail('bad-option', `An adapter cannot be merged into ${offer.title}.`);
  if (source.fillFrom && output.from !== 'tensors') fail('bad-option', `No tensor can be filled into ${offer.title}.`);
  if (source.average?.length && output.from !== 'tensors')
    fail('bad-option', `No mean can be written as ${offer.title}.`);
  if (source.average?.length && source.adapter)
    fail('bad-option', 'Average the checkpoints first, and then merge the adapter into the result.');
  const stem = checkedName(request.name ?? defaultName(source, offer));
  const entries: Entry[] = [];
  let ranges: Ranges | undefined;
  const options = parseOptions(optionsOf(output), request, {
    tensor(name) {
      const entry = entryNamed(checkpointOf(source), name);
      entries.push(entry);
      return wholeOutput(entry, source.origin, job);
    },
    records: (typed) => (ranges = parseRanges(typed, walkedRecords(checkpointOf(source), 'converted').summary().count)),
  });

  switch (output.from) {
    case 'tensors': {
      const conversion = {
        writer: await output.load(),
        format: format.name,
        stem,
        changes: { ...changesOf(request), root: rootOf(checkpointOf(source), request) },
        options,
      };
      return planWeights(source, request, conversion, offer, job);
    }
    case 'named tensors':
      return { ...(await output.load()).plan({ stem, options }), entries };
    case 'images':
      return {
        ...(await output.load()).plan({ files: source.origin.fileSet.all, stem, options }),
        entries,
      };
    case 'records': {
      const records = walkedRecords(checkpointOf(source), 'converted');
      const filter = request.where?.trim();
      ranges ??= [[0, records.summary().count]];
      if (filter) ranges = await rangesWhere(checkpointOf(source), filter, ranges, job);
      const count = sumOf(ranges, ([start, end]) => end - start);
      if (filter && count === 0) fail('bad-option', `No record is chosen: none passes the filter ${filter}.`);
      const { copies, compared, ...plan } = (await output.load()).plan({
        records,
        stem,
        options: { ...options, records: ranges },
      });
      return { ...plan, entries, records: count, copied: copies && { records, ranges: copies, compared } };
    }
  }
}

function wholeOutput(entry: Entry, { openSpill }: FileOrigin, job: Job): OutputTensor {
  const [{ tensor }, defect] = [entry, defectOf(entry)];
  if (defect) fail('gap', `Tensor "${tensor.name}" cannot be written, because ${defect}.`);
  return toOutput(tensor, job, openSpill);
}
