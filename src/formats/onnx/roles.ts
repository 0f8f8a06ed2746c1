// Exporters often give tensors numbers for names. The node that takes one says what it is.
import type { Role } from '../../core/model/tensor';

const LAYER: (Role | undefined)[] = [undefined, 'weight', 'offset'];
/** After the input: two weights, the bias, the lengths, two initial states and the peepholes. */
const RECURRENT: (Role | undefined)[] = [
  undefined,
  'weight',
  'weight',
  'offset',
  undefined,
  'offset',
  'offset',
  'offset',
];

/** By operator, and then by the position of the input. */
const INPUTS = new Map<string, (Role | undefined)[]>([
  ['Conv', LAYER],
  ['ConvTranspose', LAYER],
  ['Gemm', LAYER],
  ['GroupNormalization', LAYER],
  ['InstanceNormalization', LAYER],
  ['LayerNormalization', LAYER],
  ['BatchNormalization', [...LAYER, 'bookkeeping', 'bookkeeping']],
  ['MatMul', ['weight', 'weight']],
  ['LSTM', RECURRENT],
  ['GRU', RECURRENT],
  ['RNN', RECURRENT],
  ['Add', ['offset', 'offset']],
  ['Sub', ['offset', 'offset']],
  ['Where', [undefined, 'mask', 'mask']],
  ['Pad', [undefined, undefined, 'mask']],
  ['Clip', [undefined, 'bookkeeping', 'bookkeeping']],
  ['Max', ['bookkeeping', 'bookkeeping']],
  ['Min', ['bookkeeping', 'bookkeeping']],
  ['Resize', [undefined, 'bookkeeping', 'bookkeeping']],
]);
/** These hand on the values of their first input. */
const RELAY = /^(Identity|Cast|Expand|Tile|Reshape|Transpose|Slice|Squeeze|Unsqueeze|Flatten)$/;

/** Gathers what a graph's nodes use each value for. */
export class Uses {
  readonly #roles = new Map<string, Role>();
  readonly #relays: [input: string, output: string][] = [];

  add(operator: string, inputs: string[], output: string | undefined): void {
    if (output && inputs[0] && RELAY.test(operator)) this.#relays.push([inputs[0], output]);
    for (const [position, role] of INPUTS.get(operator)?.entries() ?? []) this.#note(inputs.at(position), role);
  }

  /** By the value's name. Nodes are stored in the order in which they run, so one pass backwards follows every chain. */
  roles(): ReadonlyMap<string, Role> {
    for (const [input, output] of this.#relays.toReversed()) this.#note(input, this.#roles.get(output));
    return this.#roles;
  }

  /** What is a weight anywhere is held to a weight's rules. */
  #note(name: string | undefined, role: Role | undefined): void {
    if (name && role && (role === 'weight' || !this.#roles.has(name))) this.#roles.set(name, role);
  }
}
