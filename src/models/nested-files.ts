// The files of a model's folder that lie in subfolders.
import { isJsonObject, parsePythonJson } from '../codecs/text/json';
import { readTextFile } from '../codecs/text/text-file';
import type { ByteSource } from '../core/io/byte-source';
import type { FileFinder } from '../core/io/file-set';
import { staysInside } from '../core/io/paths';
import { ProblemError } from '../core/model/problem';

const TEMPLATES = 'additional_chat_templates/';
/** Asked for by name where a folder cannot be listed. */
const USUAL_TEMPLATES = ['tool_use.jinja', 'rag.jinja'];
const USUAL_IN_MODULE = ['config.json', 'model.safetensors', 'pytorch_model.bin'];

/** A tokenizer's further chat templates, and the modules that Sentence Transformers lists. By path within `folder`. */
export async function nestedFiles(
  folder: string,
  own: Map<string, ByteSource>,
  finder: FileFinder,
): Promise<Map<string, ByteSource>> {
  const within = (subfolder: string, usual: string[]): ByteSource[] => {
    for (const name of usual) finder.find(folder + subfolder + name);
    return finder.under(folder + subfolder);
  };
  const sources = [
    ...within(TEMPLATES, own.has('tokenizer_config.json') ? USUAL_TEMPLATES : []),
    ...(await modulePaths(own.get('modules.json'))).flatMap((path) => within(`${path}/`, USUAL_IN_MODULE)),
  ];
  const named = sources.map((source) => [source.path.slice(folder.length), source] as const);
  return new Map(named.filter(([name]) => !/(^|\/)\.|\\/.test(name)));
}

async function modulePaths(list: ByteSource | undefined): Promise<string[]> {
  try {
    const modules = list && parsePythonJson(await readTextFile(list), list.path);
    const paths = Array.isArray(modules) ? modules.filter(isJsonObject).map(({ path }) => path) : [];
    return paths.filter((path) => typeof path === 'string').filter((path) => path !== '' && staysInside(path));
  } catch (thrown) {
    // The weights open without it, and a conversion names the subfolders that it leaves.
    if (thrown instanceof ProblemError) return [];
    throw thrown;
  }
}
