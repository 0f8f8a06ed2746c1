import type { Field } from '../../codecs/protobuf/read';
import type { DType } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import type { Tensor } from '../../core/model/tensor';
import type { ProtoFile } from '../../codecs/protobuf/proto-file';
import { Uses } from './roles';
import { readSparseTensor } from './sparse';
import { readTensor, typedSlice, withRun, type Locate, type Runs } from './tensor';

export const GRAPH = { node: 1, name: 2, initializer: 5, sparseInitializer: 15 };
export const NODE = { input: 1, output: 2, opType: 4, attribute: 5 };
const FUNCTION = { name: 1, node: 7 };
const ATTRIBUTE = { tensor: 5, graph: 6, graphs: 11, sparseTensor: 22 };

/** The attribute fields in which a Constant has plain values in place of a tensor. */
const PLAIN_VALUES = new Map<number, { dtype: DType; list: boolean }>([
  [2, { dtype: 'float32', list: false }],
  [3, { dtype: 'int64', list: false }],
  [4, { dtype: 'string', list: false }],
  [7, { dtype: 'float32', list: true }],
  [8, { dtype: 'int64', list: true }],
  [9, { dtype: 'string', list: true }],
]);

/** A graph or a function. Names are unique only within one. */
interface Scope {
  name: string;
  depth: number;
}

/** Gathers the tensors of a model's graphs. What it found stays available if the walk ends in damage. */
export class GraphWalk {
  /** How many nodes there are of each operator. */
  readonly operators = new Map<string, number>();
  readonly #found: { tensor: Tensor; scope: Scope }[] = [];
  readonly #uses = new Uses();
  readonly #file: ProtoFile;
  readonly #locate: Locate;

  constructor(file: ProtoFile, locate: Locate) {
    this.#file = file;
    this.#locate = locate;
  }

  /** Returns the graph's name. */
  async graph(message: Field, depth = 0): Promise<string> {
    const file = this.#file;
    checkLimit('nesting', depth, file.source.path);
    const scope = { name: '', depth };
    for await (const field of file.fields(message)) {
      if (field.number === GRAPH.node) await this.#node(field, scope);
      else if (field.number === GRAPH.name) scope.name = await file.text(field);
      else if (field.number === GRAPH.initializer) this.#add(await readTensor(file, field, this.#locate), scope);
      else if (field.number === GRAPH.sparseInitializer)
        this.#add(await readSparseTensor(file, field, this.#locate), scope);
    }
    return scope.name;
  }

  async localFunction(message: Field): Promise<void> {
    const scope = { name: '', depth: 1 };
    for await (const field of this.#file.fields(message)) {
      if (field.number === FUNCTION.name) scope.name = await this.#file.text(field);
      else if (field.number === FUNCTION.node) await this.#node(field, scope);
    }
  }

  /** In file order. Where scopes reuse a name, the outermost keeps it, and the others have their scope's before it. */
  tensors(): Tensor[] {
    const owners = new Map<string, Scope>();
    for (const { tensor, scope } of this.#found) {
      if (scope.depth < (owners.get(tensor.name)?.depth ?? Infinity)) owners.set(tensor.name, scope);
    }
    const uses = new Map([...owners.keys()].map((name) => [name, 1]));
    const roles = this.#uses.roles();
    return this.#found.map(({ tensor: stored, scope }) => {
      const tensor = { ...stored, role: roles.get(stored.name) };
      if (owners.get(tensor.name) === scope) return tensor;
      const name = `${scope.name || 'subgraph'}/${tensor.name}`;
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      return { ...tensor, name: use > 1 ? `${name} (${use})` : name };
    });
  }

  #add(tensor: Tensor | undefined, scope: Scope): void {
    if (tensor) checkLimit('tensors', this.#found.push({ tensor, scope }), this.#file.source.path);
  }

  async #node(message: Field, scope: Scope): Promise<void> {
    const file = this.#file;
    const attributes: Field[] = [];
    const inputs: string[] = [];
    let output: string | undefined;
    let operator = '';
    for await (const field of file.fields(message)) {
      if (field.number === NODE.input) checkLimit('tensors', inputs.push(await file.text(field)), file.source.path);
      else if (field.number === NODE.output) output ??= await file.text(field);
      else if (field.number === NODE.opType) operator = await file.text(field);
      else if (field.number === NODE.attribute) checkLimit('tensors', attributes.push(field), file.source.path);
    }
    if (operator) this.operators.set(operator, (this.operators.get(operator) ?? 0) + 1);
    this.#uses.add(operator, inputs, output);
    for (const attribute of attributes) {
      if (operator === 'Constant') {
        const tensor = await this.#constant(attribute);
        this.#add(tensor && { ...tensor, name: output ?? tensor.name }, scope);
        continue;
      }
      for await (const field of file.fields(attribute)) {
        if (field.number === ATTRIBUTE.graph || field.number === ATTRIBUTE.graphs)
          await this.graph(field, scope.depth + 1);
      }
    }
  }

  async #constant(attribute: Field): Promise<Tensor | undefined> {
    const file = this.#file;
    const plain = new Map<number, Runs>();
    for await (const field of file.fields(attribute)) {
      if (field.number === ATTRIBUTE.tensor) return readTensor(file, field, this.#locate);
      if (field.number === ATTRIBUTE.sparseTensor) return readSparseTensor(file, field, this.#locate);
      if (PLAIN_VALUES.has(field.number)) plain.set(field.number, withRun(plain.get(field.number), field));
    }
    if (file.isCut(attribute)) return undefined;
    for (const [number, { dtype, list }] of PLAIN_VALUES) {
      const runs = plain.get(number);
      if (!runs) continue;
      const shape = list ? [await this.#countValues(runs, dtype)] : [];
      return { name: '', dtype, shape, slices: [typedSlice(file, attribute, runs, dtype, shape)] };
    }
    return undefined;
  }

  /** A list has no shape. Most writers give each value a field, and the others pack them all into one. */
  async #countValues({ count, packed, offset, length }: Runs, dtype: DType): Promise<number> {
    if (!packed || count > 1 || dtype === 'string') return count;
    if (dtype === 'float32') return Math.floor(length / 4);
    let varints = 0;
    for await (const chunk of this.#file.source.stream(offset, length)) {
      for (const byte of chunk) if (byte < 0x80) varints++;
    }
    return varints;
  }
}
