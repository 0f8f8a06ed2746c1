// What a probe's stats mean, in words.
import type { LayerDifference, ProbedModel, ProbeReport } from '../../core/model/probe-report';
import { figure, grouped } from '../../core/text/humanize';

export const FLOAT16_MAX = 65504;
/** Shares of the loss of guessing. A trained model has under a third of it on plain English, and a small one under half. */
const [POOR, GUESSING] = [0.6, 0.95];
/** A half layer that multiplies the difference by this much is where something else than rounding happens. */
const JUMP = 4;
const PARTS = { attention: 'attention', mlp: 'MLP' };

type ProbeStats = Omit<ProbeReport, 'ok' | 'tone' | 'verdict'>;
type Sentence = [tone: ProbeReport['tone'], text: string];

/** Each half layer's difference, in order. */
function halvesOf(layers: LayerDifference[]): { layer: number; part: 'attention' | 'mlp'; difference: number }[] {
  return layers.flatMap(({ afterAttention, relativeL2 }, layer) => [
    { layer, part: 'attention' as const, difference: afterAttention },
    { layer, part: 'mlp' as const, difference: relativeL2 },
  ]);
}

/** A difference that is not a number passes no tolerance. */
export function divergenceOf(
  differences: { embedding?: number; layers: LayerDifference[]; logits: number; sameShape: boolean },
  tolerance: number,
): Pick<ProbeReport, 'firstDivergence' | 'divergesIn'> {
  const { embedding = 0, layers, logits, sameShape } = differences;
  const first = halvesOf(layers).find(({ difference }) => !(difference <= tolerance));
  if (first) {
    const isEarlier = first.layer === 0 && !(embedding <= tolerance);
    return { firstDivergence: first.layer, divergesIn: isEarlier ? 'embedding' : first.part };
  }
  return { firstDivergence: null, divergesIn: !sameShape ? 'shape' : logits <= tolerance ? null : 'head' };
}

export function withVerdict(stats: ProbeStats): ProbeReport {
  const { models } = stats;
  const sentences =
    models.length === 1
      ? [...rangeSentences(models[0], 'The'), ...lossSentences(models[0], 'The model')]
      : [
          ...models.flatMap((model, at) => rangeSentences(model, `${'AB'[at]}'s`)),
          ...pairSentences(stats),
          ...pairLossSentences(models),
        ];
  const tone = (['bad', 'warn'] as const).find((one) => sentences.some(([own]) => own === one)) ?? 'good';
  return { ok: tone !== 'bad', tone, verdict: sentences.map(([, text]) => text).join(' '), ...stats };
}

function rangeSentences({ firstNonFinite, firstOverflow, layerMax, loss }: ProbedModel, whose: string): Sentence[] {
  const sentences: Sentence[] = [];
  if (firstNonFinite !== null)
    sentences.push(['bad', `${whose} output is not finite from layer ${firstNonFinite} on.`]);
  else if (!Number.isFinite(loss))
    sentences.push([
      'bad',
      `${whose} logits are not finite, though every layer's output is. Look at the last norm and the head.`,
    ]);
  if (firstOverflow !== null) {
    const reached = `${figure(layerMax[firstOverflow], 3)}, and the limit is ${grouped(FLOAT16_MAX)}`;
    sentences.push([
      'warn',
      `${whose} output would overflow float16 in layer ${firstOverflow}: it reaches ${reached}.`,
    ]);
  }
  return sentences;
}

function gradeOf({ loss, guessingLoss }: ProbedModel): Sentence {
  if (loss > GUESSING * guessingLoss) return ['warn', 'no better than guessing'];
  return loss > POOR * guessingLoss ? ['warn', 'poorly for a trained model'] : ['good', 'far better than guessing'];
}

function lossSentences(model: ProbedModel, subject: string): Sentence[] {
  const [{ loss, guessingLoss }, [tone, how]] = [model, gradeOf(model)];
  const stats = `its loss is ${figure(loss, 3)}, and that of guessing ${figure(guessingLoss, 3)}`;
  return Number.isFinite(loss) ? [[tone, `${subject} predicts this text ${how}: ${stats}.`]] : [];
}

/** Only what is amiss, and only once where it holds for both. */
function pairLossSentences(models: ProbedModel[]): Sentence[] {
  const [[tone, how], [, ofB]] = models.map(gradeOf);
  if (tone !== 'good' && how === ofB) return [[tone, `Both predict this text ${how}.`]];
  return models.flatMap((model, at) => lossSentences(model, 'AB'[at])).filter(([own]) => own !== 'good');
}

function pairSentences(stats: ProbeStats): Sentence[] {
  const { layers = [], models, firstDivergence, divergesIn, tolerance = 0, logitsRelativeL2 = 0, sameTokens } = stats;
  const halves = halvesOf(layers);
  const sentences: Sentence[] = [];
  const passing = (difference: number): string =>
    Number.isFinite(difference) ? `, by ${figure(difference, 3)} (the tolerance is ${figure(tolerance, 3)})` : '';
  const first = halves.findIndex(({ difference }) => !(difference <= tolerance));
  if (divergesIn === null) {
    const most = Math.max(logitsRelativeL2, ...halves.map(({ difference }) => difference));
    const within =
      most === 0 ? 'every layer gives the same values' : `no layer differs by more than ${figure(most, 2)}`;
    sentences.push(['good', `The two compute the same on this text: ${within}.`]);
  } else if (divergesIn === 'shape') {
    const [a, b] = models.map(({ layerRms }) => layerRms.length);
    const how =
      layers.length > 0
        ? `A has ${a} layers and B ${b}, and those that both have agree`
        : 'Their widths differ, so their layers cannot be compared';
    sentences.push(['bad', `The two are not the same model. ${how}.`]);
  } else if (divergesIn === 'head')
    sentences.push([
      'bad',
      `The layers agree, and the two diverge in the last norm or the head${passing(logitsRelativeL2)}.`,
    ]);
  else {
    const place =
      divergesIn === 'embedding'
        ? 'the embedding, before layer 0'
        : `the ${PARTS[halves[first].part]} of layer ${firstDivergence}`;
    sentences.push([
      'bad',
      `The two first diverge in ${place}${passing(divergesIn === 'embedding' ? (stats.embeddingRelativeL2 ?? NaN) : halves[first].difference)}.`,
    ]);
    // After a cast or a quantization every layer differs a little, and a mistake shows as a jump.
    const rises = halves.map(({ difference }, at) => (at > first ? difference / halves[at - 1].difference : 0));
    const steepest = rises.indexOf(Math.max(...rises));
    if (rises[steepest] >= JUMP) {
      const [before, { layer, part, difference }] = halves.slice(steepest - 1);
      const from = `from ${figure(before.difference, 2)} to ${figure(difference, 2)}`;
      sentences.push(['bad', `The difference rises most in the ${PARTS[part]} of layer ${layer}, ${from}.`]);
    }
  }
  if (sameTokens === false)
    sentences.push(['warn', "B's tokenizer would cut the text otherwise. Both got A's tokens."]);
  return sentences;
}
