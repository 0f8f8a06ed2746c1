// The changes that a user asks for in the keys. llama.cpp refuses a value of another type than it expects.
import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { fail } from '../../core/model/problem';
import { grouped } from '../../core/text/humanize';
import {
  bool,
  longKey,
  numberKey,
  text,
  uint32,
  VALUE_TYPES,
  type Key,
  type Keys,
  type ValueType,
} from '../../formats/gguf/keys';
import type { OPTIONS } from '../../formats/gguf/options';
import type { Parsed } from '../../formats/writer';
import type { Notes } from '../notes';

const TEMPLATE = 'tokenizer.chat_template';
const NEEDED =
  /^general\.architecture$|^tokenizer\.ggml\.(model|tokens|merges)$|\.(block_count|(context|embedding|feed_forward)_length|head_count|layer_norm(_rms)?_epsilon)$/;
const OF_LAYOUT = /^general\.alignment$|^split\./;
/** For a key that the file does not have yet. */
const USUAL_TYPES: [RegExp, ValueType][] = [
  [/_token_id$|_(count|count_kv|length|size|window|pattern|version)$|^general\.(file_type|sampling\.top_k)$/, 'uint32'],
  [/\.add_\w+$|\.(finetuned|causal|remove_extra_whitespaces)$/, 'bool'],
  [
    /(factor|freq_base|freq_base_swa|epsilon|softcapping|scale|beta_fast|beta_slow)$|^general\.sampling\.(temp|\w+_p|penalty_repeat)$/,
    'float32',
  ],
];

export function editKeys(keys: Keys, options: Parsed<typeof OPTIONS>, notes: Notes): void {
  const { chatTemplate, dropMetadata = [], setMetadata = new Map<string, string>() } = options;
  for (const name of dropMetadata) {
    if (name === '*' || NEEDED.test(name))
      fail('bad-option', `llama.cpp cannot load a model without ${name === '*' ? 'its metadata' : `"${name}"`}.`);
    if (keys.delete(name)) notes.add('change', `The key "${name}" is left out.`);
    else notes.add('warning', `The metadata has no "${name}" to leave out.`);
  }
  for (const [name, typed] of setMetadata) {
    if (OF_LAYOUT.test(name)) fail('bad-option', `"${name}" describes the file's layout, and cannot be set.`);
    const before = keys.get(name);
    const key = name.endsWith('_token_id') ? tokenId(name, typed, keys) : parsed(name, typed, typeOf(name, before));
    keys.set(name, key);
    const shown = (one: Key): string => shownValue(name, one, keys);
    notes.add(
      'change',
      before
        ? `"${name}" becomes ${shown(key)}, and was ${shown(before)}.`
        : `"${name}" is added, as the ${VALUE_TYPES[key.type]} ${shown(key)}.`,
    );
  }
  if (chatTemplate?.trim()) {
    if (setMetadata.has(TEMPLATE)) fail('bad-option', 'The chat template is given twice.');
    const template = templateIn(chatTemplate);
    notes.add('change', `The chat template is ${keys.has(TEMPLATE) ? 'replaced' : 'added'}.`);
    keys.set(TEMPLATE, text(template.replace(/\r\n?/g, '\n')));
  }
}

function typeOf(name: string, before: Key | undefined): ValueType {
  return before ? VALUE_TYPES[before.type] : (USUAL_TYPES.find(([pattern]) => pattern.test(name))?.[1] ?? 'string');
}

function tokensOf(keys: Keys): unknown[] {
  const tokens = keys.get('tokenizer.ggml.tokens')?.value;
  return Array.isArray(tokens) ? tokens : [];
}

function shownValue(name: string, { value }: Key, keys: Keys): string {
  const token = name.endsWith('_token_id') && tokensOf(keys)[Number(value)];
  const shown = JSON.stringify(value);
  return typeof token === 'string' ? `${shown} (${token})` : shown.length > 60 ? `${shown.slice(0, 60)}…` : shown;
}

/** From its number or its text. */
function tokenId(name: string, typed: string, keys: Keys): Key {
  const tokens = tokensOf(keys);
  const id = /^\d+$/.test(typed) ? Number(typed) : tokens.indexOf(typed);
  if (id in tokens) return uint32(id);
  return fail(
    'bad-option',
    `"${name}": ${typed} is neither the text nor the id of one of the ${grouped(tokens.length)} tokens.`,
  );
}

function parsed(name: string, typed: string, type: ValueType): Key {
  const refuse = (needed: string): never => fail('bad-option', `"${name}" must be ${needed}, and not "${typed}".`);
  if (type === 'string') return text(typed);
  if (type === 'array') return fail('bad-option', `"${name}" is a list, and only single values can be set.`);
  if (type === 'bool') return /^(true|false)$/i.test(typed) ? bool(/^t/i.test(typed)) : refuse('true or false');
  const number = typed === '' ? NaN : Number(typed);
  if (type === 'float32' || type === 'float64')
    return Number.isFinite(type === 'float32' ? Math.fround(number) : number)
      ? numberKey(type, number)
      : refuse('a number');
  const whole = /^-?\d+$/.test(typed) ? BigInt(typed) : undefined;
  const [bits, isSigned] = [Number(/\d+/.exec(type)), type.startsWith('int')];
  if (whole === undefined || whole !== (isSigned ? BigInt.asIntN(bits, whole) : BigInt.asUintN(bits, whole)))
    return refuse(`a whole number that fits ${type}`);
  return type === 'uint64' || type === 'int64' ? longKey(type, whole) : numberKey(type, number);
}

/** Many models keep theirs inside tokenizer_config.json or chat_template.json. */
function templateIn(given: string): string {
  if (given.includes('\0')) fail('bad-option', 'The chat template is no text.');
  const json = /^\s*\{\s*"/.test(given) ? parsePythonJson(given, 'The chat template') : undefined;
  const template = isJsonObject(json) ? json.chat_template : given;
  if (typeof template !== 'string')
    fail('bad-option', 'The chat template is no Jinja, but JSON that has no one "chat_template".');
  return /\{[{%]/.test(template)
    ? template
    : fail('bad-option', 'The chat template is no Jinja: it has neither {{ nor {%.');
}
