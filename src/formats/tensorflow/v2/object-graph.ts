// A variable is named by the shortest path to it, which for Keras 3 goes through the optimizer. The graph has every path.
// https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core/protobuf/trackable_object_graph.proto
import { Message } from '../../../codecs/protobuf/read';
import { isBadData } from '../../../core/model/problem';
import { storedBytes, type Tensor } from '../../../core/model/tensor';
import { streamRowMajor } from '../../../core/tensor/read-tensor';

const GRAPH_NAME = '_CHECKPOINTABLE_OBJECT_GRAPH';
const MAX_GRAPH_BYTES = 32 * 2 ** 20;
const NODE = { children: 1, attributes: 2, slots: 3 };
const CHILD = { node: 1, name: 2 };
const ATTRIBUTE = { fullName: 2, key: 3 };
const SLOT_NODE = 3;
const TRAINED = '_trainable_variables';

interface Node {
  /** Node numbers, by the name of the attribute or the index that leads to them. */
  children: Map<string, number>;
  slots: number[];
  /** The stored names of its tensors, each with the name that its variable had. */
  keys: [key: string, fullName: string][];
}

/** A graph that cannot be read leaves the roles to the names. The scan tells of the damage, as for any tensor. */
export async function withGraphRoles(tensors: Tensor[], file: string): Promise<Tensor[]> {
  const graph = tensors.find(({ name, dtype, shape }) => name === GRAPH_NAME && dtype === 'string' && !shape.length);
  if (!graph || storedBytes(graph) > MAX_GRAPH_BYTES) return tensors;
  try {
    const facts = factsOf(await readNodes(graph, file));
    return tensors.map((tensor) => ({ ...tensor, ...facts.get(tensor.name) }));
  } catch (thrown) {
    if (isBadData(thrown)) return tensors;
    throw thrown;
  }
}

async function readNodes(graph: Tensor, file: string): Promise<Node[]> {
  let bytes = new Uint8Array(0);
  for await (const run of streamRowMajor(graph)) if (Array.isArray(run)) bytes = run[0].slice();
  return new Message(bytes, `The object graph of ${file}`).messages(1).map((node) => ({
    children: new Map(node.messages(NODE.children).map((child) => [child.text(CHILD.name), child.int(CHILD.node)])),
    slots: node.messages(NODE.slots).map((slot) => slot.int(SLOT_NODE)),
    keys: node
      .messages(NODE.attributes)
      .map((attribute) => [attribute.text(ATTRIBUTE.key), attribute.text(ATTRIBUTE.fullName)]),
  }));
}

/** By the tensor's name. */
function factsOf(nodes: Node[]): Map<string, Pick<Tensor, 'role' | 'alias' | 'variableName'>> {
  const state = optimizerState(nodes);
  const aliases = new Map<number, string>();
  for (const { children } of nodes) {
    for (const [name, child] of children) if (!/^\d+$/.test(name) && !aliases.has(child)) aliases.set(child, name);
  }
  return new Map(
    nodes.flatMap(({ keys }, number) =>
      keys.map(([key, fullName]) => {
        const alias = key.includes(TRAINED) ? aliases.get(number) : undefined;
        // A variable outside any layer is often just "Variable".
        const variableName = fullName.includes('/') ? fullName : undefined;
        return [key, state.has(number) ? { role: 'optimizer' } : { alias, variableName }] as const;
      }),
    ),
  );
}

function isOptimizer({ children, slots }: Node): boolean {
  const has = (name: string): boolean => children.has(name) || children.has(`_${name}`);
  // A learning rate that follows a schedule is no variable.
  return slots.length > 0 || ((has('iterations') || has('iter')) && (has('learning_rate') || has('variables')));
}

/** An optimizer's slots, its own variables and those in its lists, less the weights that it trains. */
function optimizerState(nodes: Node[]): Set<number> {
  const [state, lists, trained] = [new Set<number>(), new Set<number>(), new Set<number>()];
  for (const { children, slots } of nodes.filter(isOptimizer)) {
    for (const slot of slots) state.add(slot);
    for (const [name, child] of children) (name === TRAINED ? trained : lists).add(child);
  }
  const itemsOf = (list: number): number[] =>
    [...(nodes.at(list)?.children ?? [])].flatMap(([name, child]) => (/^\d+$/.test(name) ? child : []));
  for (const own of [...lists].flatMap((list) => [list, ...itemsOf(list)])) state.add(own);
  for (const weight of [...trained].flatMap(itemsOf)) state.delete(weight);
  return state;
}
