// A diffusers pipeline: model_index.json, and a folder for each component.
import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import { mapConcurrently } from '../../core/io/concurrently';
import type { FileSet } from '../../core/io/file-set';
import { baseName, folderOf } from '../../core/io/paths';
import { error, toProblem, warning, type Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { PIPELINE_INDEX } from '../../models/file-names';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Detected } from './discovery';

const WEIGHT_FILES = ['diffusion_pytorch_model', 'model'].flatMap((stem) => [
  `${stem}.safetensors`,
  `${stem}.safetensors.index.json`,
]);

/** One checkpoint for each pipeline among the files. Its components stay checkpoints of their own too. */
export async function pipelinesAmong(
  sources: readonly ByteSource[],
  found: Detected[],
  files: FileSet,
): Promise<Detected[]> {
  const indexes = sources.filter(({ path }) => baseName(path) === PIPELINE_INDEX);
  return (await mapConcurrently(indexes, (index) => pipelineOf(index, found, files))).flat();
}

async function componentNames(index: ByteSource): Promise<string[]> {
  const listed = parsePythonJson(await readTextFile(index), index.path);
  const entries = isJsonObject(listed) ? Object.entries(listed) : [];
  return entries.flatMap(([key, value]) => (Array.isArray(value) && typeof value[1] === 'string' ? key : []));
}

async function pipelineOf(index: ByteSource, found: Detected[], files: FileSet): Promise<Detected[]> {
  const problems: Problem[] = [];
  const components: [string, Detected][] = [];
  const finder = files.finder();
  // With an unreadable index, each component still opens by itself.
  for (const key of await componentNames(index).catch(() => [])) {
    const folder = `${folderOf(index.path)}${key}/`;
    const [best, ...others] = found.filter(({ name }) => folderOf(name) === folder).sort(byPlainness);
    if (best) components.push([key, best]);
    if (others.length > 0) {
      const names = listed(others.map(({ name }) => baseName(name)));
      problems.push(
        warning(
          'ambiguous-file',
          `The component ${key} is read from ${best.name}. Choose ${names} to see those weights.`,
        ),
      );
    }
    // Schedulers and tokenizers have no config.json, and no weights.
    if (best || !finder.find(`${folder}config.json`)) continue;
    for (const name of WEIGHT_FILES) finder.find(folder + name);
    problems.push(error('missing-file', `${folder} has a config.json but no weights, and ${index.path} needs them.`));
  }
  if (components.length === 0) return [];
  const parts = components.flatMap(([, { roots, parts }]) => [...roots, ...parts]);
  const open = (): Promise<Checkpoint> => joined(index, components, problems);
  return [{ name: index.path, format: components[0][1].format, roots: [index], parts, components, open }];
}

/** As diffusers chooses: safetensors before a pickle, and no variant such as `.fp16`. */
function byPlainness(a: Detected, b: Detected): number {
  const rank = ({ name }: Detected): number =>
    2 * Number(!/^\w+\.(safetensors|bin)(\.index\.json)?$/.test(baseName(name))) +
    Number(!name.includes('.safetensors'));
  return rank(a) - rank(b);
}

async function joined(index: ByteSource, components: [string, Detected][], known: Problem[]): Promise<Checkpoint> {
  const problems = [...known];
  const opened: [string, Checkpoint][] = [];
  for (const [key, component] of components) {
    try {
      opened.push([key, await component.open()]);
    } catch (thrown) {
      problems.push(toProblem(thrown, component.name));
    }
  }
  return {
    files: [
      { path: index.path, size: index.size, role: 'list of components', rest: 'header' },
      ...opened.flatMap(([key, { files }]) => files.map((file) => ({ ...file, role: `${key}: ${file.role}` }))),
    ],
    tensors: opened.flatMap(([key, { tensors }]) =>
      tensors.map((tensor) => ({
        ...tensor,
        name: `${key}/${tensor.name}`,
        tiedTo: tensor.tiedTo && `${key}/${tensor.tiedTo}`,
      })),
    ),
    metadata: Object.fromEntries(
      opened.flatMap(([key, { metadata }]) => (Object.keys(metadata).length > 0 ? [[key, metadata]] : [])),
    ),
    problems: [...problems, ...opened.flatMap(([, checkpoint]) => checkpoint.problems)],
    checksums: opened.flatMap(([, { checksums = [] }]) => checksums),
    unchecked: opened.flatMap(([, { unchecked = [] }]) => unchecked),
  };
}
