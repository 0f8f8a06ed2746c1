import type { Command } from 'commander';
import type { Inspection } from '../../api/open/inspection';
import { checkDataset } from '../../api/records/check';
import { checkpointReport } from '../../api/report/report';
import { rankedFindings, rankedPassedOver } from '../../api/scan/findings';
import { healthVerdict } from '../../api/scan/health';
import { scan } from '../../api/scan/scan';
import { grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { EXIT, type Finish } from '../exit';
import { complain, printLines, styled } from '../terminal/print';
import { headline, isNonFinite, modelLines, troubleLines } from './describe';
import { commandOverPaths, hashOption, Run, type CommonOptions } from './run';

const ABOUT = `Reads every value, checks the stored checksums, and prints problems and findings.

It ends with 1 for an error or for NaN or Inf, with 2 if nothing could be opened, and otherwise with 0.`;

const EXAMPLES = `
Examples:
  tensorglass check checkpoint-500/ && rm -r checkpoint-400/
  tensorglass check run/ --all --strict
  tensorglass check train.rec --dataset
  tensorglass check model.pt --json --hash > report.json`;

const MAX_PASSED_OVER = 10;

interface CheckOptions extends CommonOptions {
  strict?: boolean;
  dataset?: boolean;
}

export function checkCommand(finish: Finish): Command {
  return commandOverPaths('check')
    .summary('scan every value for damage, NaN and other findings')
    .description(ABOUT)
    .addOption(hashOption())
    .option('--dataset', 'read every record too, for images that are cut or are none, and for duplicates')
    .option('--strict', 'end with 1 for any finding or duplicate record')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: CheckOptions) =>
      finish(await Run.perform(options, (run) => check(run, paths, options))),
    );
}

async function check(run: Run, paths: string[], { json, hash, strict, dataset }: CheckOptions): Promise<number> {
  const { catalog, inspections } = await run.open(paths);
  // Taken now, as the report opens the other checkpoints too, and their problems are not what was asked about.
  const general = catalog.problems;
  const fails = (inspection: Inspection): boolean =>
    [...inspection.problems, ...general].some(
      ({ severity, code }) => severity === 'error' || (strict && code === 'duplicate-record'),
    ) || rankedFindings(inspection).some((finding) => strict || isNonFinite(finding));

  for (const [index, inspection] of inspections.entries()) {
    await run.step('Scanning', (job) => scan(inspection, job));
    if (dataset && !inspection.checkpoint.records)
      complain(`${inspection.found.name} has no records for --dataset to check.`);
    else if (dataset && !inspection.recordsPending)
      await run.step('Checking records', (job) => checkDataset(inspection, job));
    if (json) continue;
    const hashes = hash ? await hashLines(run, inspection) : [];
    const problems = [...inspection.problems, ...general];
    const findings = rankedFindings(inspection);
    const tone = fails(inspection) ? 'red' : problems.length + findings.length > 0 ? 'yellow' : 'green';
    printLines([
      ...(index > 0 ? [''] : []),
      headline(inspection),
      ...modelLines(inspection),
      ...hashes,
      ...troubleLines(problems, findings),
      ...passedOverLines(inspection),
      styled(tone, visible(healthVerdict(inspection, problems))),
    ]);
  }
  if (json) await run.printReport({ subjects: inspections, catalogs: [catalog] });
  return inspections.some(fails) ? EXIT.failed : EXIT.ok;
}

function passedOverLines(inspection: Inspection): string[] {
  const all = rankedPassedOver(inspection);
  const lines = all.slice(0, MAX_PASSED_OVER).map(({ message }) => `passed over  ${visible(message)}`);
  if (all.length > lines.length)
    lines.push(`passed over  ${grouped(all.length - lines.length)} more, which --json lists.`);
  return lines.map((line) => styled('dim', line));
}

/** As sha256sum prints them. */
async function hashLines(run: Run, inspection: Inspection): Promise<string[]> {
  const { tensors, records } = await run.step('Hashing', (job) => checkpointReport(inspection, 'hashes', job));
  return [...tensors, ...(records ? [{ ...records, name: '(all records)' }] : [])].map(
    ({ name, sha256 = 'unreadable'.padEnd(64) }) => `${sha256}  ${visible(name)}`,
  );
}
