// Holds a tokenizer and the special ids against the embedding, and the chat template against the stop tokens.
import { counted, grouped, listed } from '../../core/text/humanize';
import type { TokenizerFacts } from '../../models/tokenizer-facts';
import type { Finding } from '../findings/findings';

/** Published models leave these without a row: a placeholder is replaced before the lookup, and padding is seldom used. */
const HARMLESS = /^[<[]\|?(pad|(image|img|audio|video|vision)\w*)\|?[>\]]$/i;
const ENDS_TURN = /(im_end|eot(_id)?|end_?of_?turn(_token)?|end▁of▁sentence|\|end\||\|return\|)\W*$/i;

export interface Embedding {
  name: string;
  rows: number;
}

export function tokenizerFindings(facts: TokenizerFacts, embedding: Embedding | undefined): Finding[] {
  return [
    ...(embedding ? [...withoutRows(facts, embedding), ...specialIds(facts, embedding)] : []),
    ...neverStops(facts),
  ];
}

function withoutRows({ size, added }: TokenizerFacts, { name, rows }: Embedding): Finding[] {
  const beyond = added.filter(({ id }) => id >= rows);
  const count = Math.max(0, size - rows) + beyond.filter(({ id }) => id >= size).length;
  if (count === 0) return [];
  const isHarmless = beyond.length === count && beyond.every(({ text }) => HARMLESS.test(text));
  const examples =
    beyond.length > 0 ? `, such as ${listed(beyond.slice(0, 2).map(({ text, id }) => `${text} (${id})`))}` : '';
  const outcome = isHarmless
    ? 'That does no harm unless such a token is looked up.'
    : 'The model would crash on a text that has one of them. Resize the embedding, or use the tokenizer that it was trained with.';
  const message = `The tokenizer has ${counted(count, 'token')} past the ${grouped(rows)} rows of "${name}"${examples}. ${outcome}`;
  return [{ kind: 'tokenizer-mismatch', severity: isHarmless ? 'note' : 'fault', tensor: name, message }];
}

function specialIds({ stops, others }: TokenizerFacts, { name, rows }: Embedding): Finding[] {
  const finding = (severity: Finding['severity'], what: string, outcome: string): Finding => ({
    kind: 'tokenizer-mismatch',
    severity,
    tensor: name,
    message: `${what}, but "${name}" has only ${grouped(rows)} rows. ${outcome}`,
  });
  const findings: Finding[] = [];
  const lost = stops?.ids.filter((id) => id >= rows) ?? [];
  if (stops && lost.length > 0) {
    const what = `${stops.source} has the stop token ${listed(lost.map(String))}`;
    findings.push(
      lost.length === stops.ids.length
        ? finding('fault', what, "The model can never stop. The id may be another model's.")
        : finding('note', what, 'The model can stop only at the others.'),
    );
  }
  for (const { key, id, source } of others.filter((other) => other.id >= rows)) {
    // A loader builds the embedding with the padding's row, but takes the first token from the tokenizer.
    const severity = key === 'pad_token_id' && source === 'config.json' ? 'fault' : 'note';
    findings.push(finding(severity, `${source} has "${key}": ${id}`, "The id may be another model's."));
  }
  return findings;
}

function neverStops({ template, added, stops, endToken }: TokenizerFacts): Finding[] {
  if (template === undefined || !stops) return [];
  const ends = added.filter(
    ({ text }) =>
      (ENDS_TURN.test(text) && template.includes(text)) || (text === endToken && template.includes('eos_token')),
  );
  if (ends.length === 0 || ends.some(({ id }) => stops.ids.includes(id))) return [];
  const message = `The chat template ends a turn with ${ends[0].text} (${ends[0].id}), but ${stops.source} stops only at ${listed(stops.ids.map(String))}. A chat model would talk on past its turn. For a base model this is normal.`;
  return [{ kind: 'stop-token', severity: 'note', tensor: '', message }];
}
