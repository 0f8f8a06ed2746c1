import { tokenizerFindings } from '../../analysis/loading/tokenizer';
import { folderOf } from '../../core/io/paths';
import { folderOfCheckpoint, isAccessory } from '../../models/file-names';
import type { Part } from './part';

/** Adds to each model what holding it against its tokenizer shows. That is its own, or else the one in its folder. */
export function withTokenizerFindings(parts: Part[]): Part[] {
  const byFolder = new Map(
    parts.flatMap(({ kind, name, tokenizer }) =>
      kind === 'tokenizer' && tokenizer ? [[folderOf(name), tokenizer]] : [],
    ),
  );
  return parts.map((part) => {
    const { kind, name, model, embedding, progress } = part;
    if (kind !== 'checkpoint' || progress === 'waiting' || !model || isAccessory(name)) return part;
    const tokenizer = part.tokenizer ?? byFolder.get(folderOfCheckpoint(name));
    if (!tokenizer) return part;
    const findings = tokenizerFindings(tokenizer, embedding).map((one) => ({
      ...one,
      id: one.tensor && embedding ? embedding.id : -1,
    }));
    const reason = 'The tokenizer was not checked against an embedding, as none was found.';
    return {
      ...part,
      findings: [...findings, ...part.findings],
      checks: [
        ...part.checks,
        embedding ? { name: 'tokenizer', done: true } : { name: 'tokenizer', done: false, reason },
      ],
    };
  });
}
