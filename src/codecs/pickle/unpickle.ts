// A pickle is a program for a stack machine. This one builds inert data from it: nothing is imported or called.
// The opcodes are described in https://github.com/python/cpython/blob/main/Lib/pickletools.py
import { entryOf } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import { checkLimit, limit } from '../../core/model/limits';
import { grouped } from '../../core/text/humanize';
import { fail } from '../../core/model/problem';
import { globalName, resultOf } from './builtins';
import { isJoblibWrapper, wrappedData } from './joblib';
import { PickleCursor, textOrBytes } from './literals';
import { LongBytes } from './long-bytes';
import { PyGlobal, PyObject, PyReference, type PyDict, type PyValue } from './values';

export interface Pickle {
  value: PyValue;
  /** Every class and function that loading it in Python would import. */
  globals: string[];
  /** Every persistent id, whether or not the value holds it. */
  references: PyReference[];
  /** Every call that makes something of NumPy's, likewise. */
  arrays: PyObject[];
  /** The offset after its last byte. */
  end: number;
  /** The work that it took, for a caller that reads many. */
  steps: number;
}

const NEWEST_PROTOCOL = 5;
/** Steps bound memory as well as time, so what takes more memory counts as more of them. */
const STEPS = { container: 2, dict: 8, entry: 2, global: 50 };
/** Bytes are held if they are short, or of middling length while there is room. */
const HELD_BYTES = { short: 256, middling: 256 * 1024, total: 8 * 2 ** 20 };

/** Interprets a pickle that is in memory. `subject` begins a sentence: "The pickle in model.pt". */
export function unpickle(bytes: Uint8Array, subject: string): Pickle {
  return new Machine().run(new PickleCursor(bytes, subject));
}

export class Machine {
  /** Where the instruction now running begins. None changes anything before it has its operands, so it can be run again. */
  instructionAt = 0;
  skippedBytes = 0;
  readonly #source: ByteSource | undefined;
  #input = new PickleCursor(new Uint8Array(0), '');
  #heldBytes = 0;
  readonly #arrays: PyObject[] = [];
  readonly #stack: PyValue[] = [];
  /** Heights of the stack at each open MARK. */
  readonly #marks: number[] = [];
  #memo: (PyValue | undefined)[] = [];
  /** Set while the pickle of one of joblib's arrays of objects is read, which has a memo of its own. */
  #outer: { wrapper: PyObject; memo: (PyValue | undefined)[]; memoSize: number } | undefined;
  readonly #globals = new Map<string, PyGlobal>();
  readonly #references: PyReference[] = [];
  readonly #maxSteps = limit('pickleSteps');
  #memoSize = 0;
  #steps = 0;

  /** With the source that its input comes from, it leaves long bytes there. */
  constructor(source?: ByteSource) {
    this.#source = source;
  }

  run(input: PickleCursor): Pickle {
    this.#input = input;
    for (;;) {
      this.instructionAt = input.offset;
      const opcode = input.u8();
      if (opcode === 0x2e /* STOP */ && !this.#outer) break;
      const value = this.#execute(opcode);
      if (value !== undefined) this.#stack.push(value);
      this.#spend(typeof value === 'object' ? STEPS.container : 1);
    }
    return {
      value: this.#pop(),
      globals: [...this.#globals.keys()],
      references: this.#references,
      arrays: this.#arrays,
      end: input.offset,
      steps: this.#steps,
    };
  }

  /** Returns the value to push, if there is one. */
  // prettier-ignore
  #execute(opcode: number): PyValue | void {
    const input = this.#input;
    switch (opcode) {
      case 0x80 /* PROTO */: return this.#checkProtocol(input.u8());
      case 0x2e /* STOP */: return this.#leaveInner();
      case 0x95 /* FRAME */: return void input.skip(8);
      case 0x28 /* MARK */: return this.#mark();
      case 0x30 /* POP */: return this.#discard();
      case 0x31 /* POP_MARK */: return void this.#popMarked();
      case 0x32 /* DUP */: return this.#top();

      case 0x70 /* PUT */: return this.#remember(Number(input.line()));
      case 0x71 /* BINPUT */: return this.#remember(input.u8());
      case 0x72 /* LONG_BINPUT */: return this.#remember(input.u32());
      case 0x94 /* MEMOIZE */: return this.#remember(this.#memoSize);
      case 0x67 /* GET */: return this.#recall(Number(input.line()));
      case 0x68 /* BINGET */: return this.#recall(input.u8());
      case 0x6a /* LONG_BINGET */: return this.#recall(input.u32());

      case 0x4e /* NONE */: return null;
      case 0x88 /* NEWTRUE */: return true;
      case 0x89 /* NEWFALSE */: return false;
      case 0x49 /* INT */:
      case 0x4c /* LONG */: return input.integerLine();
      case 0x4b /* BININT1 */: return input.u8();
      case 0x4d /* BININT2 */: return input.u16();
      case 0x4a /* BININT */: return input.i32();
      case 0x8a /* LONG1 */: return input.integer(this.#spendOn(input.u8()));
      case 0x8b /* LONG4 */: return input.integer(this.#spendOn(input.i32()));
      case 0x46 /* FLOAT */: return input.floatLine();
      case 0x47 /* BINFLOAT */: return input.bigEndianF64();

      case 0x56 /* UNICODE */: return input.unicodeLine();
      case 0x8c /* SHORT_BINUNICODE */: return input.text(input.u8());
      case 0x58 /* BINUNICODE */: return this.#text(input.u32());
      case 0x8d /* BINUNICODE8 */: return this.#text(input.length64());
      case 0x53 /* STRING */: return input.quotedLine();
      case 0x55 /* SHORT_BINSTRING */: return textOrBytes(input.take(input.u8()).slice());
      case 0x54 /* BINSTRING */: return this.#oldString(input.i32());
      case 0x43 /* SHORT_BINBYTES */: return this.#bytes(input.u8());
      case 0x42 /* BINBYTES */: return this.#bytes(input.u32());
      case 0x8e /* BINBYTES8 */:
      case 0x96 /* BYTEARRAY8 */: return this.#bytes(input.length64());
      case 0x98 /* READONLY_BUFFER */: return undefined;

      case 0x29 /* EMPTY_TUPLE */:
      case 0x5d /* EMPTY_LIST */:
      case 0x8f /* EMPTY_SET */: return [];
      case 0x85 /* TUPLE1 */: return this.#popMany(1);
      case 0x86 /* TUPLE2 */: return this.#popMany(2);
      case 0x87 /* TUPLE3 */: return this.#popMany(3);
      case 0x74 /* TUPLE */:
      case 0x6c /* LIST */:
      case 0x91 /* FROZENSET */: return this.#popMarked();
      case 0x61 /* APPEND */: return this.#append(this.#popMany(1));
      case 0x65 /* APPENDS */:
      case 0x90 /* ADDITEMS */: return this.#append(this.#popMarked());
      case 0x7d /* EMPTY_DICT */: return this.#newDict();
      case 0x64 /* DICT */: return this.#fill(this.#popMarked(), this.#newDict());
      case 0x73 /* SETITEM */: return void this.#fill(this.#popMany(2), this.#topDict());
      case 0x75 /* SETITEMS */: return void this.#fill(this.#popMarked(), this.#topDict());

      case 0x63 /* GLOBAL */: return this.#global([input.line(), input.line()]);
      case 0x93 /* STACK_GLOBAL */: return this.#global(this.#popMany(2));
      case 0x82 /* EXT1 */: return this.#global(['copyreg', `extension ${input.u8()}`]);
      case 0x83 /* EXT2 */: return this.#global(['copyreg', `extension ${input.u16()}`]);
      case 0x84 /* EXT4 */: return this.#global(['copyreg', `extension ${input.i32()}`]);
      case 0x52 /* REDUCE */:
      case 0x81 /* NEWOBJ */: return this.#call(this.#popMany(2));
      case 0x92 /* NEWOBJ_EX */: return this.#call(this.#popMany(3));
      case 0x69 /* INST */: return this.#call([this.#global([input.line(), input.line()]), this.#popMarked()]);
      case 0x6f /* OBJ */: return this.#instance(this.#popMarked());
      case 0x62 /* BUILD */: return this.#build();
      case 0x50 /* PERSID */: return this.#reference(input.line());
      case 0x51 /* BINPERSID */: return this.#reference(this.#pop());

      case 0x97 /* NEXT_BUFFER */: return fail('unsupported', `${input.subject} needs buffers that are not in the file.`);
      default: return input.corrupt(`byte ${grouped(input.offset - 1)} is no pickle instruction`);
    }
  }

  readonly #spend = (steps: number): void => {
    if ((this.#steps += steps) > this.#maxSteps) checkLimit('pickleSteps', this.#steps, this.#input.subject);
  };

  /** A copy, which does not keep the rest of the input alive. */
  #bytes(length: number): PyValue {
    return this.#leftInFile(length, false) ?? this.#input.take(length).slice();
  }

  /** Text that follows `_codecs.encode` stands for bytes. */
  #text(length: number): PyValue {
    const callee = this.#stack.at(-1);
    const encodesBytes = callee instanceof PyGlobal && callee.name === '_codecs.encode';
    return (encodesBytes ? this.#leftInFile(length, true) : undefined) ?? this.#input.text(length);
  }

  /** Python 2's string is an array's bytes where it follows a dtype and an order. */
  #oldString(length: number): PyValue {
    const dtype = this.#stack.at(-2);
    const isArray = dtype instanceof PyObject && dtype.type === 'numpy.dtype';
    return isArray ? this.#bytes(length) : textOrBytes(this.#input.take(length).slice());
  }

  #leftInFile(length: number, isUtf8: boolean): LongBytes | undefined {
    const input = this.#input;
    const source = this.#source;
    if (!source || length <= HELD_BYTES.short || input.offset + length > source.size) return undefined;
    if (length <= HELD_BYTES.middling && this.#heldBytes + length <= HELD_BYTES.total) {
      if (length <= input.remaining) this.#heldBytes += length;
      return undefined;
    }
    const bytes = new LongBytes(source, { offset: input.offset, length }, isUtf8);
    input.position += length;
    this.skippedBytes += length;
    return bytes;
  }

  #spendOn(length: number): number {
    this.#spend(Math.max(0, Math.min(length, this.#input.remaining)));
    return length;
  }

  #checkProtocol(protocol: number): void {
    if (protocol <= NEWEST_PROTOCOL) return;
    fail(
      'unsupported',
      `${this.#input.subject} uses protocol ${protocol}. Only those up to ${NEWEST_PROTOCOL} are read.`,
    );
  }

  #require(count: number): void {
    if (this.#stack.length - count < (this.#marks.at(-1) ?? 0)) this.#input.corrupt('an instruction lacks its values');
  }

  #top(): PyValue {
    this.#require(1);
    return this.#stack[this.#stack.length - 1];
  }

  #pop(): PyValue {
    const value = this.#top();
    this.#stack.pop();
    return value;
  }

  #mark(): undefined {
    checkLimit('pickleMarks', this.#marks.push(this.#stack.length), this.#input.subject);
  }

  /** A mark counts as a value here. */
  #discard(): void {
    if (this.#marks.at(-1) === this.#stack.length) this.#marks.pop();
    else this.#pop();
  }

  #popMany(count: number): PyValue[] {
    this.#require(count);
    return this.#stack.splice(-count);
  }

  #popMarked(): PyValue[] {
    return this.#stack.splice(this.#marks.pop() ?? this.#input.corrupt('a list of values has no beginning'));
  }

  #remember(index: number): void {
    // Picklers count up from 0 or 1, with a few bytes for each.
    if (!(Number.isInteger(index) && index >= 0 && index <= this.#input.offset + 255)) {
      this.#input.corrupt('a value is given an impossible number');
    }
    if (index > this.#memo.length) this.#spend(index - this.#memo.length);
    if (this.#memo[index] === undefined) this.#memoSize++;
    this.#memo[index] = this.#top();
  }

  #recall(index: number): PyValue {
    const value = this.#memo[index];
    return value === undefined ? this.#input.corrupt('it refers to a value that it has not given') : value;
  }

  #append(values: PyValue[]): void {
    const target = this.#top();
    const list = target instanceof PyObject ? (target.items ??= []) : target;
    if (!Array.isArray(list)) return this.#input.corrupt('it appends to something that is no list');
    for (const value of values) list.push(value);
  }

  #newDict(): PyDict {
    this.#spend(STEPS.dict);
    return new Map();
  }

  #topDict(): PyDict {
    const target = this.#top();
    const dict = target instanceof PyObject ? (target.entries ??= this.#newDict()) : target;
    return dict instanceof Map ? dict : this.#input.corrupt('it sets a key of something that is no dict');
  }

  #fill(pairs: PyValue[], dict: PyDict): PyDict {
    if (pairs.length % 2 !== 0) this.#input.corrupt('a key lacks its value');
    this.#spend((STEPS.entry * pairs.length) / 2);
    for (let i = 0; i < pairs.length; i += 2) dict.set(pairs[i], pairs[i + 1]);
    return dict;
  }

  #global([module, member]: PyValue[]): PyGlobal {
    if (typeof module !== 'string' || typeof member !== 'string') return this.#input.corrupt('a class has no name');
    this.#spend(STEPS.global + module.length + member.length);
    const name = globalName(module, member);
    return entryOf(this.#globals, name, () => new PyGlobal(name));
  }

  #call([callee, args, keywords]: PyValue[]): PyValue {
    if (!Array.isArray(args)) return this.#input.corrupt('a call has no arguments');
    // Legacy PyTorch files bring a class in as ("module", class, file, source).
    const named = callee instanceof PyReference && Array.isArray(callee.id) ? callee.id[1] : callee;
    const result = resultOf(named instanceof PyGlobal ? named.name : 'object', args, this.#spend);
    if (result instanceof PyObject && keywords instanceof Map && keywords.size > 0) result.state = keywords;
    if (result instanceof PyObject && result.type.startsWith('numpy.')) this.#arrays.push(result);
    this.#spend(result instanceof Map ? STEPS.dict : STEPS.container);
    return result;
  }

  #instance([callee = null, ...args]: PyValue[]): PyValue {
    return this.#call([callee, args]);
  }

  /** The attributes of a plain container, such as a state_dict's `_metadata`, are no part of its content. */
  #build(): void {
    this.#require(2);
    const [target, state] = this.#stack.slice(-2);
    if (target instanceof PyObject) {
      if (isJoblibWrapper(target.type)) this.#readWrapped(target, state);
      target.state = state;
    }
    this.#stack.pop();
  }

  /** The array's bytes become the wrapper's argument. */
  #readWrapped(wrapper: PyObject, state: PyValue): void {
    const input = this.#input;
    const data = wrappedData(state);
    if (!data || this.#outer || wrapper.args.length > 0) return input.corrupt("one of joblib's arrays makes no sense");
    if (data === 'pickle') {
      this.#outer = { wrapper, memo: this.#memo, memoSize: this.#memoSize };
      [this.#memo, this.#memoSize] = [[], 0];
      return;
    }
    if (data.isPadded) input.skip(input.u8());
    wrapper.args = [this.#bytes(data.length)];
    this.#arrays.push(wrapper);
  }

  #leaveInner(): void {
    if (!this.#outer) return;
    this.#outer.wrapper.state = this.#pop();
    [this.#memo, this.#memoSize, this.#outer] = [this.#outer.memo, this.#outer.memoSize, undefined];
  }

  #reference(id: PyValue): PyReference {
    const reference = new PyReference(id);
    this.#references.push(reference);
    return reference;
  }
}
