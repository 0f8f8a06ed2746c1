// The files that Hugging Face's libraries keep beside a model's weights.
import { parsePythonJson } from '../codecs/text/json';
import { readTextFile } from '../codecs/text/text-file';
import type { ByteSource } from '../core/io/byte-source';
import type { FileSet } from '../core/io/file-set';
import { baseName, folderOf } from '../core/io/paths';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import { error, fail, toProblem, type Problem } from '../core/model/problem';
import { byteSize } from '../core/text/humanize';
import type { Candidate } from '../formats/format';
import { isAccessory, isModelName, PIPELINE_INDEX } from './file-names';
import { jsonObjectIn } from './side-files';

/** They belong with a config.json, and are asked for by name where a folder cannot be listed. */
const USUAL_FILES = [
  'generation_config.json',
  'quantize_config.json',
  'preprocessor_config.json',
  'processor_config.json',
  'video_preprocessor_config.json',
  'tokenizer_config.json',
  'tokenizer.json',
  'tokenizer.model',
  'spiece.model',
  'sentencepiece.bpe.model',
  'spm.model',
  'special_tokens_map.json',
  'added_tokens.json',
  'vocab.json',
  'vocab.txt',
  'merges.txt',
  'chat_template.jinja',
  'chat_template.json',
  'modules.json',
  'trainer_state.json',
];
const TOKENIZER_FILES =
  /^(tokenizer(\.json|\.model|_config\.json)|spiece\.model|(added_tokens|vocab|encoder)\.json|(vocab|merges)\.txt)$/;
/** Sentence Transformers keeps these with its `modules.json`. */
const WITH_MODULES = ['sentence_bert_config.json', 'config_sentence_transformers.json'];
const OTHER_FILES = /(_config\.json|^(sentencepiece|spm_char)\.model|\.(tiktoken|spm))$/;
const HUB_WEIGHTS = /\.(safetensors|bin)(\.index(\.\w+)?\.json)?$/i;
/** verl keeps the config and the tokenizer in a folder beside its ranks. */
export const VERL_RANKS = /(?<=^|\/)model_world_size_(\d+_rank_\*|1_rank_0)\.pt$/;

/** What lies beside a checkpoint and describes it. For most formats it is empty. */
export class ModelFolder {
  /** By their names in the folder. */
  readonly files = new Map<string, ByteSource>();
  /** Those that lie in subfolders, by their paths in the folder. */
  nested = new Map<string, ByteSource>();
  /** Of config.json, or of a pipeline's index. An adapter has none. */
  config: Metadata | undefined;
  adapterConfig: Metadata | undefined;
  /** A pipeline's, by the names that their tensors' names begin with. */
  readonly components = new Map<string, ModelFolder>();
  readonly problems: Problem[] = [];
  /** The paths of the files on which the meaning of the tensors depends. */
  readonly settingPaths: string[] = [];
  /** A tokenizer beside weights that no config describes. It is shown and searched, and no part of the model. */
  #loose: ByteSource[] = [];

  static async open(
    { name, components = [] }: Pick<Candidate, 'name' | 'components'>,
    files: FileSet,
  ): Promise<ModelFolder> {
    const folder = new ModelFolder();
    name = name.replace(VERL_RANKS, 'huggingface/model.safetensors');
    const main = folder.#gather(name, files);
    if (!main)
      folder.#loose = files.inFolder(folderOf(name)).filter(({ path }) => TOKENIZER_FILES.test(baseName(path)));
    if (main === 'adapter_config.json') folder.adapterConfig = await folder.settings(main);
    else if (main) folder.config = await folder.settings(main);
    if (main && main !== PIPELINE_INDEX)
      folder.nested = await (await import('./nested-files')).nestedFiles(folderOf(name), folder.files, files.finder());
    for (const [key, component] of components) {
      const inner = await ModelFolder.open(component, files);
      folder.components.set(key, inner);
      for (const [file, source] of inner.files) folder.files.set(`${key}/${file}`, source);
      folder.problems.push(...inner.problems);
      folder.settingPaths.push(...inner.settingPaths);
    }
    return folder;
  }

  /** With these side files, of which none is read yet. */
  static of(files: Map<string, ByteSource>, config: Metadata): ModelFolder {
    const folder = new ModelFolder();
    for (const [name, source] of files) (name.includes('/') ? folder.nested : folder.files).set(name, source);
    folder.config = config;
    return folder;
  }

  /** All that can be read, by name. */
  get shown(): Map<string, ByteSource> {
    return new Map([...this.files, ...this.#loose.map((source) => [baseName(source.path), source] as const)]);
  }

  /** A side file's contents: JSON as values, and any other text as lines. */
  async read(name: string): Promise<MetadataValue> {
    const source = this.shown.get(name) ?? fail('missing-file', `There is no ${name} beside this checkpoint.`);
    if (/\.(model|spm)$/.test(name)) {
      const { isSentencePiece, readSentencePiece } = await import('./tokenizers/sentencepiece');
      if (!(await isSentencePiece(source))) return `${byteSize(source.size)} that are not text`;
      const { algorithm, tokens, scores } = await readSentencePiece(source);
      return { algorithm, tokens, scores };
    }
    const text = await readTextFile(source);
    return name.endsWith('.json') ? parsePythonJson(text, source.path) : text.split(/\r?\n/);
  }

  /** For a JSON file that says what the tensors mean. Undefined if it is absent, or with a problem if it is unreadable. */
  async settings(name: string): Promise<Metadata | undefined> {
    const file = this.files.get(name);
    if (!file) return undefined;
    const { path } = file;
    this.settingPaths.push(path);
    try {
      return jsonObjectIn(await readTextFile(file), path);
    } catch (thrown) {
      const { code, message } = toProblem(thrown, path);
      this.problems.push(error(code, `${message} What it says of the model is not used.`, { file: path }));
      return undefined;
    }
  }

  /** Gives the name of the file that makes it a model's folder, if there is one. */
  #gather(checkpoint: string, files: FileSet): string | undefined {
    const [folder, own] = [folderOf(checkpoint), baseName(checkpoint)];
    const main = own === PIPELINE_INDEX ? own : own.startsWith('adapter_') ? 'adapter_config.json' : 'config.json';
    if (main !== own && (!HUB_WEIGHTS.test(own) || isAccessory(own))) return undefined;
    const beside = files.inFolder(folder);
    // A config describes the weights of the usual name, and others only if there are none.
    if (!isModelName(own) && beside.some(({ path }) => isModelName(path))) return undefined;
    const finder = files.finder();
    const add = (name: string, source = finder.find(folder + name)): void => {
      if (source) this.files.set(name, source);
    };
    add(main);
    if (this.files.size === 0) return undefined;
    if (main !== PIPELINE_INDEX) for (const name of USUAL_FILES) add(name);
    if (this.files.has('modules.json')) for (const name of WITH_MODULES) add(name);
    for (const source of beside) {
      const name = baseName(source.path);
      if (USUAL_FILES.includes(name) || OTHER_FILES.test(name)) add(name, source);
    }
    return main;
  }
}
