// Finds the quantized weights among a checkpoint's tensors.
import { isJsonObject, objectOf } from '../../codecs/text/json';
import { entryOf, groupBy } from '../../core/collections';
import { mapConcurrently } from '../../core/io/concurrently';
import { checkedShape } from '../../core/model/box';
import { bytesOf, kindOf } from '../../core/model/dtype';
import type { Metadata } from '../../core/model/metadata';
import { ProblemError, toProblem, warning, type Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { quotedList } from '../../core/text/humanize';
import type { ModelFolder } from '../folder';
import { dequantized, type Dequantization } from './dequantized';
import { Module, type Scheme } from './scheme';
import { SCHEMES } from './schemes';

export interface QuantizedWeight {
  tensor: Tensor;
  scheme: string;
  parts: Tensor[];
  dequantization: Dequantization;
}

export interface Quantization {
  weights: QuantizedWeight[];
  /** The parts of weights that cannot be computed. The problems say why. */
  undecoded: Set<Tensor>;
  problems: Problem[];
}

/** A model, or a pipeline's component. */
interface Scope {
  prefix: string;
  tensors: Tensor[];
  settings?: Metadata;
}

export async function quantizationOf(tensors: Tensor[], folder: ModelFolder): Promise<Quantization> {
  const found: Quantization = { weights: [], undecoded: new Set(), problems: [] };
  for (const [prefix, own] of folder.components.size > 0 ? folder.components : [['', folder] as const]) {
    const start = prefix && `${prefix}/`;
    const within = tensors.filter(({ name }) => name.startsWith(start));
    await search({ prefix: start, tensors: within, settings: await settingsOf(own) }, found);
  }
  return found;
}

/** MLX and AutoGPTQ name no method: where they keep their settings tells. */
async function settingsOf(folder: ModelFolder): Promise<Metadata | undefined> {
  const { config = {} } = folder;
  const text = objectOf(config.text_config);
  const stated = [config.quantization_config, config.compression_config, text.quantization_config].find(isJsonObject);
  if (stated?.quant_method) return stated;
  if (isJsonObject(config.quantization)) return { quant_method: 'mlx', ...config.quantization };
  const gptq = await folder.settings('quantize_config.json');
  return gptq ? { quant_method: 'gptq', ...gptq } : stated;
}

async function search({ prefix, tensors, settings }: Scope, found: Quantization): Promise<void> {
  const method = typeof settings?.quant_method === 'string' ? settings.quant_method.toLowerCase() : undefined;
  // A weight that is stored in parts is marked by one of its other parts.
  const candidates = tensors.filter(({ name, quantizer }) => quantizer || !/\.(weight|bias)$/.test(name));
  if (candidates.length === 0 && !settings) return;
  const byName = new Map(tensors.map((tensor) => [tensor.name, tensor]));
  const marked = new Map<string, Scheme[]>();
  for (const tensor of candidates) {
    for (const scheme of SCHEMES) {
      const path = scheme.marks(tensor, byName);
      if (path !== undefined) entryOf(marked, path, () => []).push(scheme);
    }
  }
  if (marked.size === 0 && !settings) return;

  const results = await mapConcurrently([...marked], async ([path, schemes]) => {
    const scheme = schemes.find(({ methods }) => !methods || (method !== undefined && methods.includes(method)));
    if (!scheme) return { path, parts: [], problem: unknownMethod(settings, schemes) };
    const module = new Module(path, prefix, settings ?? {}, byName, scheme.title);
    return { path, parts: module.parts, ...(await weightOf(scheme, module)) };
  });
  const failures = new Map<string, Problem>();
  const taken = new Set<Tensor>();
  for (const result of results) {
    if ('problem' in result) failures.set(result.path, result.problem);
    else found.weights.push(result.weight);
    for (const part of result.parts) ('problem' in result ? found.undecoded : taken).add(part);
  }

  const modules = groupBy(
    tensors.filter((tensor) => !taken.has(tensor) && !tensor.name.endsWith('.bias')),
    ({ name }) => pathOf(name),
  );
  for (const [path, members] of modules) {
    const isUnclaimed =
      settings && !failures.has(path) && members.some((each) => looksPacked(each) && !found.undecoded.has(each));
    if (isUnclaimed) failures.set(path, unknownMethod(settings, []));
    if (failures.has(path)) for (const member of members) found.undecoded.add(member);
  }
  for (const alike of groupBy(failures, ([, { message }]) => message).values()) {
    const [[, problem]] = alike;
    const paths = alike.map(([path]) => path);
    const affects = problem.code === 'corrupt' ? '' : ` This affects ${quotedList(paths, 3)}.`;
    found.problems.push({ ...problem, message: problem.message + affects });
  }
}

async function weightOf(scheme: Scheme, module: Module): Promise<{ weight: QuantizedWeight } | { problem: Problem }> {
  try {
    const decoding = await scheme.open(module);
    const { path, prefix, settings, parts } = module;
    const { name = `${path}.weight`, precision, shape, transposed } = decoding;
    const dequantization: Dequantization = {
      scheme: SCHEMES.indexOf(scheme),
      path,
      prefix,
      settings,
      parts: parts.map((part) => part.name),
      name,
      precision,
      shape: checkedShape(shape, `Weight "${name}"`),
      transposed,
    };
    const tensor = dequantized(parts, dequantization, decoding);
    return { weight: { tensor, scheme: decoding.scheme, parts, dequantization } };
  } catch (thrown) {
    const problem = toProblem(thrown, `The weight of "${module.path}"`);
    // The checkpoint is not at fault, and opening it can be tried again.
    if (problem.code === 'unreachable') throw new ProblemError(problem);
    return { problem };
  }
}

/** The path of the module that a tensor belongs to. Stacked experts have no `.weight`, and join their parts on with `_`. */
function pathOf(name: string): string {
  return name.replace(/\.[^.]*_(blocks|scales)$/.test(name) ? /_[^_]*$/ : /(\.weight\..*|\.[^.]*)$/, '');
}

/** In a model that says it is quantized: a matrix of integers or of 8-bit floats, which is no table of positions. */
function looksPacked(tensor: Tensor): boolean {
  const { name, dtype, shape } = tensor;
  const isCoded = kindOf(dtype) === 'int' ? bytesOf(dtype) < 8 : kindOf(dtype) === 'float' && bytesOf(dtype) === 1;
  return isCoded && shape.length > 1 && !/(mask|_ids|index|indices)$/.test(name);
}

function unknownMethod(settings: Metadata | undefined, alike: Scheme[]): Problem {
  const method = settings?.quant_method;
  if (method === undefined && alike.length > 0) {
    const titles = [...new Set(alike.map(({ title }) => title))].join(' or ');
    return warning(
      'unsupported',
      `Some weights look quantized by ${titles}, but no config.json says how, so they are shown only as stored. Open the model's whole folder.`,
    );
  }
  const isKnown = SCHEMES.some(({ methods, title }) => (methods ?? title.split(' ')).some((known) => known === method));
  const what =
    method === undefined
      ? 'a quantization whose config names no "quant_method"'
      : `${isKnown ? 'this layout of ' : ''}the quantization method ${JSON.stringify(method)}`;
  return warning('unsupported', `Tensorglass does not know ${what}, so its weights are shown only as stored.`);
}
