import { indices } from '../../core/collections';
import type { ProbedModel, ProbeReport } from '../../core/model/probe-report';
import {
  layerColumns,
  layerCount,
  likeliestText,
  namedLayer,
  probeFacts,
  probeFigure,
  shownToken,
} from '../../core/text/probe';
import type { Report } from '../report/schema';
import { remarks, table, type Column } from './blocks';
import { chart } from './charts';
import { html, type Markup } from './markup';

const SHADES = 4;
const MAX_LAYERS = 130;

function lossText({ tokens }: ProbeReport, model: ProbedModel, title: string): Markup {
  const spans = model.tokenLosses.map((loss, at) => {
    const shade = loss < model.guessingLoss ? Math.round((SHADES * loss) / model.guessingLoss) : SHADES;
    const lines = shownToken(tokens[at + 1])
      .split('\n')
      .map((line, index) => html`${index > 0 && html`<br />`}${line}`);
    return html`<span class="loss-${shade}" title="Loss ${probeFigure(loss)}. Likeliest: ${likeliestText(model, at, 3)}"
      >${lines}</span
    >`;
  });
  return html`<h3>${title}</h3>
    <p class="tokens">${shownToken(tokens[0]).trimEnd()}${spans}</p>`;
}

export function probeSection({ probe, verdict }: Report): Markup | false {
  if (!probe) return false;
  const { models, layers = [], notes, tone } = probe;
  const named = namedLayer(probe);
  const marks = named === undefined ? [] : [{ x: named, label: `layer ${named}`, tone }];
  const byLayer = (title: string, values: number[]): Markup | false =>
    chart({ title, xLabel: 'layer', points: [...values.entries()], marks });
  const columns = layerColumns(probe).map(({ heading, values }): Column<number> => ({
    heading,
    cell: (layer) => (values[layer] === undefined ? '–' : probeFigure(values[layer])),
  }));
  const first: Column<number> = {
    heading: 'Layer',
    words: true,
    cell: (layer) => html`<span class="${layer === named && tone}">${layer}</span>`,
  };
  return html`${
      verdict !== probe.verdict &&
      html`<h2>Probe</h2>
        <p class="${tone}">${probe.verdict}</p>`
    }
    <dl>
      ${probeFacts(probe).map(
        ([term, text]) =>
          html`<dt>${term}</dt>
            <dd>${text}</dd>`,
      )}
    </dl>
    ${notes.map((message) => remarks([{ label: 'note', tone: 'muted', message }]))}
    ${models.map((model, at) => lossText(probe, model, `Loss by token${models.length > 1 ? ` of ${'AB'[at]}` : ''}: the more colour, the more surprise`))}
    ${
      layers.length > 0
        ? byLayer(
            'Relative L2 of B from A after each layer',
            layers.map(({ relativeL2 }) => relativeL2),
          )
        : byLayer("RMS of each layer's output", models[0].layerRms)
    }
    ${table('Layers', [first, ...columns], indices(layerCount(probe)), MAX_LAYERS)}`;
}
