// A report as one small page that stands alone. It has no script, and fetches nothing.
import { isError } from '../../core/model/problem';
import type { Report } from '../report/schema';
import { remarks, type Tone } from './blocks';
import { checkpointsSection, isGrave, problemRemark } from './checkpoints';
import { comparisonSection } from './comparison';
import { historySection } from './history';
import { html, type Markup } from './markup';
import { probeSection } from './probe';
import { STYLE } from './style';

/** By this the command knows a file that it may replace. */
export const HTML_START = '<!doctype html>\n<!-- A report of Tensorglass -->\n';

/** Each shows one part of a report, or gives false if the report lacks it. */
const SECTIONS: ((report: Report) => Markup | false)[] = [
  probeSection,
  comparisonSection,
  historySection,
  checkpointsSection,
];

function titleOf({ comparison, history, checkpoints, probe }: Report): string {
  if (probe && !comparison)
    return `Probe of ${probe.models.map(({ name }, at, { length }) => (length > 1 ? `${name} (${'AB'[at]})` : name)).join(' and ')}`;
  if (comparison) return `${comparison.titles[0]} (A) and ${comparison.titles[1]} (B)`;
  const last = history?.steps.at(-1);
  if (last) return `The run up to ${last.name}`;
  const [name = 'Report', ...others] = checkpoints.map((one) => one.name);
  return others.length > 0 ? `${name} and ${others.length} more` : name;
}

function toneOf({ ok, comparison, history, checkpoints, problems, probe, verdict }: Report): Tone {
  if (probe && verdict === probe.verdict) return probe.tone;
  const isFaulty = problems.some(isError) || checkpoints.some(isGrave);
  if (comparison) return comparison.sound ? 'good' : isFaulty ? 'bad' : 'warn';
  const warns = [problems, ...checkpoints.map((one) => one.problems)].some(({ length }) => length > 0);
  if (ok) return warns && !history ? 'warn' : 'good';
  const isTroubled =
    history?.events.some(({ severity }) => severity !== 'note') ||
    history?.steps.some((step) => step.problems.some(isError));
  if (isFaulty || isTroubled || typeof history?.firstBadStep === 'number') return 'bad';
  return warns || checkpoints.some(({ findings }) => findings.length > 0) ? 'warn' : 'muted';
}

/** For a shadow root in the page. */
export function reportParts(report: Report): { style: string; body: string } {
  const [, first = report.verdict, rest] = /^(.*?\.) (.*)$/s.exec(report.verdict) ?? [];
  // A probe does not check its files, so there is nothing to say of them unless they failed to open cleanly.
  const isProbe =
    report.verdict === report.probe?.verdict && report.checkpoints.every(({ problems }) => problems.length === 0);
  const { markup: body } = html`<article class="report">
    <h1>${titleOf(report)}</h1>
    <p class="verdict ${toneOf(report)}"><b>${first}</b> <span>${rest}</span></p>
    ${remarks(report.problems.map(problemRemark))}
    ${(isProbe ? [probeSection] : SECTIONS).map((section) => section(report))}
    <footer class="muted">Made with Tensorglass.${report.comparison && ' Relative L2 is ‖B − A‖ / ‖A‖.'}</footer>
  </article>`;
  return { style: STYLE, body };
}

export function reportHtml(report: Report): string {
  const { style, body } = reportParts(report);
  return [
    `${HTML_START}<html lang="en">`,
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<meta name="color-scheme" content="light dark">',
    html`<title>${titleOf(report)}</title>`.markup,
    `<style>${style}</style>`,
    `<main>${body}</main>\n</html>\n`,
  ].join('\n');
}
