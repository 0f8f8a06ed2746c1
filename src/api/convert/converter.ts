import { save, type Destination, type Saved } from '../../convert/save';
import { sumOf } from '../../core/collections';
import type { InputFile } from '../../core/io/file-set';
import type { Job } from '../../core/io/job';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { entriesInFileOrder } from '../open/entry';
import { scanEntries } from '../scan/batch';
import { scanTensor } from '../scan/scan-tensor';
import { storedBytes } from '../../core/model/tensor';
import { planOf, type Material, type Plan } from './planner';
import type { ConvertRequest } from './request';
import { verify, type Verdict } from './verify';

const SHOWN = 200;

export interface ShownNote extends Note {
  /** How many tensors it is about. Only the first are named. */
  count: number;
}

/** A plan, cut to what a dialog can show. */
export interface PlanView {
  files: { name: string; size: number; estimated?: boolean }[];
  fileCount: number;
  bytes: number;
  tensors?: number;
  notes: ShownNote[];
  renames: [before: string, after: string][];
  renameCount: number;
  optimizerBytes?: number;
}

export interface Converted {
  files: Saved<unknown>['files'];
  notes: ShownNote[];
  canVerify: boolean;
}

function shown(notes: Note[]): ShownNote[] {
  return notes.map((note) => ({ ...note, tensors: note.tensors?.slice(0, SHOWN), count: note.tensors?.length ?? 0 }));
}

function losses({ notes }: Plan): string {
  return JSON.stringify(notes.filter(({ kind }) => kind === 'loss'));
}

/** Plans, runs and verifies conversions. It remembers the last one's output, to read it back. */
export class Converter<Handle> {
  readonly #openFile: (handle: Handle) => InputFile;
  #last: { material: Material; request: ConvertRequest; handles: Handle[] } | undefined;

  constructor(openFile: (handle: Handle) => InputFile) {
    this.#openFile = openFile;
  }

  async plan(material: Material, request: ConvertRequest, job: Job): Promise<PlanView> {
    const { files, notes, written, optimizerBytes } = await planOf(material, request, job);
    const renames = (written ?? []).filter(({ source, output }) => source.name !== output.name);
    return {
      files: files.slice(0, SHOWN).map(({ name, size, estimated }) => ({ name, size, estimated })),
      fileCount: files.length,
      bytes: sumOf(files, ({ size }) => size),
      tensors: written?.length,
      notes: shown(notes),
      renames: renames.slice(0, SHOWN).map(({ source, output }) => [source.name, output.name]),
      renameCount: renames.length,
      optimizerBytes,
    };
  }

  async run(
    material: Material,
    request: ConvertRequest,
    destination: Destination<Handle>,
    job: Job,
  ): Promise<Converted> {
    this.#last = undefined;
    const plan = await this.#checkedPlan(material, request, job);
    if (plan.files.length === 0) fail('unsupported', 'There is nothing to write.');
    const { files, handles } = await save(
      plan.files,
      destination,
      () => material.catalog.fileSet.confirmUnchanged(),
      job,
    );
    if (handles && (plan.written ?? plan.copied)) this.#last = { material, request, handles };
    return { files, notes: shown(plan.afterwards?.() ?? []), canVerify: this.#last !== undefined };
  }

  async verify(job: Job): Promise<Verdict> {
    const { material, request, handles } = this.#last ?? fail('unsupported', 'There is no output to read back.');
    return verify(await planOf(material, request, job), handles.map(this.#openFile), job);
  }

  /** Only a scan checks checksums and finds overflow, so what it has not reached is scanned before anything is written. */
  async #checkedPlan(material: Material, request: ConvertRequest, job: Job): Promise<Plan> {
    const agreed = await planOf(material, request, job);
    const inspection = material.shown?.inspection;
    const unscanned = entriesInFileOrder(agreed.entries.filter(({ scanned }) => !scanned));
    if (!inspection || unscanned.length === 0) return agreed;
    job.expect(sumOf(unscanned, ({ tensor }) => storedBytes(tensor)));
    (await scanEntries(inspection, unscanned, ({ tensor }) => scanTensor(tensor, job))).forEach((scan, index) =>
      inspection.addScan(unscanned[index], scan),
    );
    const plan = await planOf(material, request, job);
    if (losses(plan) !== losses(agreed))
      fail(
        'corrupt',
        'Reading the values showed losses that the plan did not have. Look at it again before you convert.',
      );
    return plan;
  }
}
