// A line of an `.lst`. im2rec's is `id, labels…, path`. InsightFace's is `flag, path, label, …`, and its line k is key k.
export type ListKind = 'im2rec' | 'insightface';

export interface ListLine {
  /** Absent in InsightFace's kind. */
  id?: number;
  labels: number[];
  path?: string;
}

const NUMBER = /^([-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|-?nan)$/i;

function fieldsOf(line: string): string[] {
  return line
    .trim()
    .split('\t')
    .map((field) => field.trim());
}

/** Undefined for a line of neither kind. */
export function kindOfLine(line: string): ListKind | undefined {
  return (['im2rec', 'insightface'] as const).find((kind) => parseLine(line, kind));
}

export function parseLine(line: string, kind: ListKind): ListLine | undefined {
  const [first, ...rest] = fieldsOf(line);
  if (!/^\d{1,15}(\.0+)?$/.test(first) || rest.length === 0) return undefined;
  if (kind === 'insightface')
    return NUMBER.test(rest.at(1) ?? '') ? { labels: [Number(rest[1])], path: rest[0] } : undefined;
  const path = endsInPath(line, rest) ? rest.pop() : undefined;
  const labels = rest.filter((field) => field !== '');
  return labels.every((label) => NUMBER.test(label))
    ? { id: Number(first), labels: labels.map(Number), path }
    : undefined;
}

/** A path may be empty, and then an editor may have taken its tab too. A number is a path only if it is unlike a label. */
function endsInPath(line: string, fields: string[]): boolean {
  const last = fields[fields.length - 1];
  if (!NUMBER.test(last)) return true;
  if (line.slice(line.trimEnd().length).includes('\t') || fields.length === 1) return false;
  return /^0\d/.test(last) || (fields[0].includes('.') && !last.includes('.'));
}
