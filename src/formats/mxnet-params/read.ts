// MXNet's NDArray list: a count, the arrays one after another, and then their names. See NDArray::Save in MXNet.
import { trailingBytes } from '../../codecs/unclaimed';
import { Window } from '../../codecs/window';
import { checkRange, type ByteSource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Region } from '../../core/model/file-layout';
import { counted, grouped } from '../../core/text/humanize';
import { error, ProblemError, toProblem, type Problem } from '../../core/model/problem';
import { singleFile, type Candidate } from '../format';
import { quoted, type PythonLoader } from '../python-loader';
import { MAX_HEAD_BYTES, readArray, type StoredArray } from './array';

const COUNT_OFFSET = 16;

export async function find(matches: ByteSource[]): Promise<Candidate[]> {
  return matches.map((source) => singleFile(source, open));
}

async function open(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const window = new Window(source, 2 * MAX_HEAD_BYTES);
  const count = await readCount(window, COUNT_OFFSET);
  checkLimit('tensors', count, path);
  const arrays: StoredArray[] = [];
  const problems: Problem[] = [];
  const regions: Region[] = [];
  let names: string[] = [];
  let position = COUNT_OFFSET + 8;
  try {
    while (arrays.length < count) {
      const array = await readArray(window, position);
      arrays.push(array);
      position = array.end;
    }
    const list = await readNames(window, position, count);
    names = list.names;
    problems.push(...(await trailingBytes(source, list.end)));
  } catch (thrown) {
    const problem = explain(toProblem(thrown, path), arrays.length, count);
    if (arrays.length === 0) throw new ProblemError(problem);
    problems.push(problem);
    if (position < size)
      regions.push({ kind: 'damage', label: 'unreadable', offset: position, length: size - position });
  }
  const named = arrays.map(({ tensor }, index) => ({ name: names.at(index) ?? String(index), tensor }));
  const placeholders = named.filter(({ tensor }) => !tensor).map(({ name }) => name);
  return {
    files: [{ path, size, role: 'arrays', rest: 'header', regions }],
    tensors: named.flatMap(({ name, tensor }) => (tensor ? { name, ...tensor } : [])),
    metadata: placeholders.length > 0 ? { placeholders } : {},
    problems,
  };
}

function explain(problem: Problem, found: number, count: number): Problem {
  const cost = `${grouped(found)} of its ${counted(count, 'array')} could be found. The names come last, so arrays go by number.`;
  return found === 0 ? problem : error(problem.code, `${problem.message} ${cost}`, { file: problem.file });
}

async function readCount(window: Window, offset: number): Promise<number> {
  checkRange(window.source, offset, 8);
  return Number((await window.cursor(offset, 8, window.source.path)).bigU64());
}

/** A list that was saved without names has none. */
async function readNames(window: Window, position: number, arrays: number): Promise<{ names: string[]; end: number }> {
  const subject = `The list of names in ${window.source.path}`;
  const count = await readCount(window, position);
  if (count !== 0 && count !== arrays)
    (await window.cursor(position, 0, subject)).corrupt('it does not match the arrays');
  const names: string[] = [];
  let at = position + 8;
  while (names.length < count) {
    const length = await readCount(window, at);
    checkRange(window.source, at + 8, length);
    checkLimit('headerBytes', at + length - position, subject);
    names.push((await window.cursor(at + 8, length, subject)).text(length));
    at += 8 + length;
  }
  return { names, end: at };
}

export const python: PythonLoader = ({ name }, { roots }) => `import mxnet as mx

saved = mx.nd.load(${quoted(roots[0].path)})
tensor = (saved if isinstance(saved, dict) else {str(i): a for i, a in enumerate(saved)})[${quoted(name)}].asnumpy()`;
