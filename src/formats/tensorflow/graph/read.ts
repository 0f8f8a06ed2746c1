// A frozen GraphDef, whose weights are its Const nodes.
import { ProtoFile } from '../../../codecs/protobuf/proto-file';
import type { Field } from '../../../codecs/protobuf/read';
import type { ByteSource } from '../../../core/io/byte-source';
import type { FileFinder } from '../../../core/io/file-set';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { checkLimit } from '../../../core/model/limits';
import { ProblemError, toProblem, warning, type Problem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import { cutShort } from '../../../core/tensor/plain-slice';
import { counted } from '../../../core/text/humanize';
import { secondaryFiles, type Candidate } from '../../format';
import { constantIn } from './constant';
import { GRAPH, isGraph, NODE } from './recognise';

const FUNCTION = { signature: 1, node: 3 };
const ATTRIBUTE = { key: 1, value: 2, tensor: 8 };
const VARIABLE_OPS = ['Variable', 'VariableV2', 'VarHandleOp'];

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const graphs: ByteSource[] = [];
  for (const source of matches) if (await isGraph(new ProtoFile(source))) graphs.push(source);
  return secondaryFiles(open)(graphs, files);
}

async function open(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const graph = new Graph(new ProtoFile(source));
  const problems: Problem[] = [];
  await graph.read().catch((thrown: unknown) => {
    if (graph.tensors.length === 0) throw thrown;
    const problem = toProblem(thrown, path);
    problems.push({ ...problem, message: `${problem.message} Any later nodes are not listed.` });
  });
  const variables = VARIABLE_OPS.reduce((sum, op) => sum + (graph.ops.get(op) ?? 0), 0);
  if (variables > 0) {
    const message = `${path} is not frozen: the values of its ${counted(variables, 'variable')} are in a checkpoint. Only its constants are listed.`;
    problems.push(warning('unsupported', message, { file: path }));
  }
  return {
    files: [{ path, size, role: 'graph', rest: 'header' }],
    tensors: graph.tensors,
    metadata: { ...graph.versions, 'nodes by op': Object.fromEntries(graph.ops) },
    problems,
  };
}

class Graph {
  readonly tensors: Tensor[] = [];
  readonly ops = new Map<string, number>();
  versions: { producer?: number } = {};
  readonly #file: ProtoFile;

  constructor(file: ProtoFile) {
    this.#file = file;
  }

  async read(): Promise<void> {
    const file = this.#file;
    for await (const field of file.fields()) {
      const reading = this.#take(field);
      if (!file.isCut(field)) await reading;
      // The cut is the cause of whatever else goes wrong there.
      else await reading.finally(() => Promise.reject(new ProblemError(cutShort(file.source))));
    }
  }

  async #take(field: Field): Promise<void> {
    const file = this.#file;
    if (field.number === GRAPH.node) await this.#node(field, '');
    if (field.number === GRAPH.versions) this.versions = { producer: (await file.message(field)).int(1) };
    if (field.number !== GRAPH.library) return;
    for await (const member of file.fields(field)) {
      if (member.number !== 1) continue;
      const name = await this.#at(member, FUNCTION.signature, 1);
      const prefix = `${name ? await file.text(name) : ''}/`;
      for await (const part of file.fields(member)) if (part.number === FUNCTION.node) await this.#node(part, prefix);
    }
  }

  async #node(node: Field, prefix: string): Promise<void> {
    const file = this.#file;
    let [name, op] = ['', ''];
    const attributes: Field[] = [];
    for await (const field of file.fields(node)) {
      if (field.number === NODE.name) name = await file.text(field);
      else if (field.number === NODE.op) op = await file.text(field);
      else if (field.number === NODE.attribute) attributes.push(field);
    }
    this.ops.set(op, (this.ops.get(op) ?? 0) + 1);
    if (op !== 'Const') return;
    for (const attribute of attributes) {
      const key = await this.#at(attribute, ATTRIBUTE.key);
      const tensor =
        key && (await file.text(key)) === 'value' && (await this.#at(attribute, ATTRIBUTE.value, ATTRIBUTE.tensor));
      if (tensor)
        return checkLimit(
          'tensors',
          this.tensors.push(await constantIn(file, tensor, prefix + name)),
          file.source.path,
        );
    }
    file.corrupt(`the constant "${name}" has no value`);
  }

  /** The field at a path of field numbers. */
  async #at(message: Field, number: number, ...further: number[]): Promise<Field | undefined> {
    for await (const field of this.#file.fields(message)) {
      if (field.number === number) return further.length > 0 ? this.#at(field, further[0], ...further.slice(1)) : field;
    }
    return undefined;
  }
}
