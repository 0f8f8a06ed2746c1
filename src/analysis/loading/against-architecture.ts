// Holds a model's names and shapes against what its architecture needs.
import { sameShape, shapeText, type Shape } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import { counted, grouped } from '../../core/text/humanize';
import type { Architecture, ExpectedTensor } from '../../models/architectures/architecture';
import { toFinding, type Finding, type Observation } from '../findings/findings';
import { FILL, OTHER_MODEL, type Listed, type ListedModel } from './model';

const LAYER = /^(.*?(?:^|\.)(?:layers|h|blk)\.)(\d+)\./;

export interface ArchitectureFindings {
  findings: Finding[];
  /** Why some of it was left out. */
  skipped?: string;
}

/** `tensors` have had their wrappers stripped, and `originals` has the stored name of each that did. */
export function againstArchitecture(
  model: ListedModel,
  architecture: Architecture,
  originals: Map<string, string>,
): ArchitectureFindings {
  const { tensors, config, isComplete } = model;
  const expected = new Map(architecture.tensors().map((one) => [one.name, one]));
  const present = new Map(tensors.map((tensor) => [architecture.storedName(tensor.name), tensor]));
  const shown = ({ name }: Listed): string => originals.get(name) ?? name;
  const isQuantized = tensors.some(({ quantized }) => quantized) || Boolean(config?.quantization_config);

  // A quantizer keeps a weight in parts of its own naming, and adds scales and biases beside it.
  const moduleOf = (name: string): string => name.replace(/\.(weight[^]*|[^.]+)$/, '');
  const stacked = new Set(
    isQuantized ? [...present.keys()].map((name) => name.replace(/[_.](blocks|scales?|weight)\w*$/, '')) : [],
  );
  const packed = new Set(
    isQuantized ? [...present.keys()].filter((name) => !name.endsWith('.bias')).map(moduleOf) : [],
  );
  const modules = new Set(isQuantized ? [...expected.keys()].map(moduleOf) : []);
  const has = (name: string): boolean =>
    present.has(name) || stacked.has(name) || (name.endsWith('.weight') && packed.has(moduleOf(name)));
  const isSupplied = (name: string): boolean =>
    has(name) || architecture.tied.some((pair) => pair[0] === name || (pair[1] === name && has(pair[0])));
  const missing = isComplete
    ? [...expected.values()].filter(({ name, optional }) => !optional && !isSupplied(name))
    : [];
  const others = architecture.depth === 'names' ? [] : [...present].filter(([name]) => !expected.has(name));
  const unexpected = others.filter(
    ([name]) =>
      !architecture.ignores(name) && !modules.has(moduleOf(name)) && !(isQuantized && name.endsWith('_scale')),
  );

  const depth = layerMismatch(architecture, present, isComplete);
  const unused = unexpected.filter(([name]) => !depth?.isExtra(name)).map(([, tensor]) => tensor);
  const wrongShapes = [...present].flatMap(([name, tensor]) => {
    const wanted = expected.get(name)?.shape;
    if (!wanted || fits(tensor, wanted, architecture)) return [];
    const axis =
      wanted.length === tensor.shape.length
        ? wanted.findIndex((size, at) => differs(size, tensor.shape[at]))
        : undefined;
    const needed = shapeText(wanted.map((size, at) => (Number.isNaN(size) ? tensor.shape[at] : size)));
    const isPiece = axis !== undefined && wanted[axis] % tensor.shape[axis] === 0 && wanted[axis] > tensor.shape[axis];
    const what = `has shape ${shapeText(tensor.shape)}, but ${sourceOf(architecture)} needs ${needed}. ${isPiece ? "It may be one rank's piece, or the config another model's" : OTHER_MODEL}`;
    return toFinding(shown(tensor), { kind: 'config-mismatch', severity: 'fault', what, axis });
  });
  const findings = [...wrongShapes, ...(depth ? [toFinding(shown(depth.tensor), depth.observation)] : [])];

  // Quantizers and converters rename modules in ways of their own, which their loaders know.
  if (
    missing.length > 0 &&
    unused.length > 0 &&
    (isQuantized || !model.hasUsualName || architecture.loader !== 'Transformers')
  ) {
    const skipped = `Missing tensors were not sought, as names such as "${shown(unused[0])}" are not known for ${architecture.title}.`;
    return { findings, skipped };
  }
  const spell = storedSpelling(present);
  return {
    findings: [
      ...missing.map((one) => missingFinding(spell(one), architecture)),
      ...findings,
      ...unused.map((tensor) => {
        const what = `is not part of ${architecture.title}, so ${architecture.loader} ${architecture.loader === 'Transformers' ? 'will not use it' : 'may refuse the file'}`;
        return toFinding(shown(tensor), { kind: 'unexpected-tensor', severity: 'note', what });
      }),
    ],
    skipped: isComplete ? undefined : 'Missing tensors were not sought, as not all files could be read.',
  };
}

function sourceOf({ loader }: Architecture): string {
  return loader === 'llama.cpp' ? "the file's metadata" : 'config.json';
}

function differs(wanted: number, actual: number): boolean {
  return wanted !== actual && !Number.isNaN(wanted);
}

function fits({ shape, dtype, quantized }: Listed, wanted: Shape, { loader }: Architecture): boolean {
  // Packed values have other shapes, and an empty tensor has a finding of its own.
  if (quantized === 'part' || kindOf(dtype) !== 'float' || shape.includes(0)) return true;
  if (shape.length === wanted.length && !wanted.some((size, at) => differs(size, shape[at]))) return true;
  // A quantizer stores GPT-2's weights as any linear layer's, and MLX puts a convolution's channels last.
  const isReordered = quantized === 'weight' || (loader === 'MLX' && shape.length > 2);
  return (
    isReordered &&
    sameShape(
      shape.toSorted((a, b) => a - b),
      wanted.toSorted((a, b) => a - b),
    )
  );
}

function missingFinding(name: string, { loader }: Architecture): Finding {
  const outcome = loader === 'Transformers' ? 'would fill it with random values' : 'would refuse the model';
  const fix = loader === 'llama.cpp' ? undefined : FILL;
  return toFinding(name, {
    kind: 'missing-tensor',
    severity: 'fault',
    what: `is missing, so ${loader} ${outcome}`,
    fix,
  });
}

/** Gives an absent tensor the prefix that its neighbours are stored with. */
function storedSpelling(present: Map<string, Listed>): (tensor: ExpectedTensor) => string {
  const prefixes = new Map<string, string>();
  for (const [name, { name: stored }] of present) {
    const [usual, own] = [name.split('.'), stored.split('.')];
    const shared = usual.toReversed().findIndex((part, at) => part !== own.at(-1 - at));
    // One part of what they share stays, so that the prefix is never empty.
    const dropped = (shared < 0 ? usual.length : shared) - 1;
    if (dropped >= 0)
      prefixes.set(
        `${usual.slice(0, usual.length - dropped).join('.')}.`,
        `${own.slice(0, own.length - dropped).join('.')}.`,
      );
  }
  const longestFirst = [...prefixes].sort(([a], [b]) => b.length - a.length);
  return ({ name }) => {
    const [usual = '', own = ''] = longestFirst.find(([prefix]) => name.startsWith(prefix)) ?? [];
    return own + name.slice(usual.length);
  };
}

interface LayerMismatch {
  tensor: Listed;
  observation: Observation;
  isExtra(name: string): boolean;
}

/** Where the last of the stored layers is not the config's last. */
function layerMismatch(
  architecture: Architecture,
  present: Map<string, Listed>,
  isComplete: boolean,
): LayerMismatch | undefined {
  const { layers } = architecture;
  const stack = LAYER.exec(architecture.tensors().find(({ name }) => LAYER.test(name))?.name ?? '')?.[1];
  if (layers === undefined || stack === undefined || architecture.depth !== 'full') return undefined;
  const layerOf = (name: string): number =>
    name.startsWith(stack) && !architecture.ignores(name) ? parseInt(name.slice(stack.length)) : -1;
  let last: { layer: number; tensor: Listed } | undefined;
  for (const [name, tensor] of present)
    if (layerOf(name) > (last?.layer ?? -1)) last = { layer: layerOf(name), tensor };
  if (!last || last.layer + 1 === layers || (last.layer < layers && !isComplete)) return undefined;
  const what = `is in the last of ${counted(last.layer + 1, 'layer')}, but ${sourceOf(architecture)} has ${grouped(layers)}. ${OTHER_MODEL}`;
  return {
    tensor: last.tensor,
    observation: { kind: 'config-mismatch', severity: 'fault', what },
    isExtra: (name) => layerOf(name) >= layers,
  };
}
