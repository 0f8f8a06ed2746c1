import { decode, encode } from 'cborg/extended';
import * as v from 'valibot';
import type { JobState, Progress } from '../../core/io/job';
import { toProblem } from '../../core/model/problem';
import type { CallResult } from './call-result';
import type { Calls } from './transport';

/** Why a session's WebSocket was closed. Those below 4000 are RFC 6455's. */
export const CLOSE_CODES = { done: 1000, broken: 1006, badMessage: 1008, tooLarge: 1009, unknownSession: 4404 };

const Id = v.pipe(v.number(), v.safeInteger());
const Problem = v.looseObject({ severity: v.picklist(['error', 'warning']), code: v.string(), message: v.string() });
const Message = v.union([
  v.strictTuple([v.literal('call'), Id, v.string(), v.array(v.unknown())]),
  v.strictTuple([v.literal('control'), Id, v.picklist(['running', 'paused', 'cancelled'])]),
  v.strictTuple([v.literal('progress'), Id, v.object({ done: v.number(), total: v.number() })]),
  v.strictTuple([
    v.literal('result'),
    Id,
    v.union([
      v.strictObject({ problem: Problem }),
      v.strictObject({ cancelled: v.literal(true) }),
      v.strictObject({ value: v.unknown() }),
    ]),
  ]),
]);
type Message = v.InferOutput<typeof Message>;

/**
 * One end of one connection, over which each end calls the other's service. Messages are CBOR, which unlike JSON keeps NaN
 * and typed arrays.
 */
export class Peer implements Calls {
  readonly #local: Calls;
  readonly #send: (bytes: Uint8Array) => void;
  readonly #awaited = new Map<number, (result: CallResult<unknown>) => void>();
  readonly #serving = new Set<number>();
  #onProgress: (id: number, progress: Progress) => void = () => {};
  #ended: CallResult<never> | undefined;

  constructor(local: Calls, send: (bytes: Uint8Array) => void) {
    this.#local = local;
    this.#send = send;
    local.listen((id, progress) => this.#post(['progress', id, progress]));
  }

  call(id: number, method: string, args: unknown[]): Promise<CallResult<unknown>> {
    return new Promise((settle) => {
      if (this.#ended) return settle(this.#ended);
      this.#post(['call', id, method, args]);
      this.#awaited.set(id, settle);
    });
  }

  control(id: number, state: JobState): void {
    this.#post(['control', id, state]);
  }

  listen(onProgress: (id: number, progress: Progress) => void): void {
    this.#onProgress = onProgress;
  }

  /** Throws if the bytes are no message. */
  receive(bytes: Uint8Array): void {
    const message = v.parse(Message, decode(bytes));
    switch (message[0]) {
      case 'call':
        if (this.#serving.has(message[1])) throw new Error('That call is under way');
        return void this.#serve(message[1], message[2], message[3]);
      case 'control':
        return this.#local.control(message[1], message[2]);
      case 'progress':
        return this.#onProgress(message[1], message[2]);
      case 'result':
        this.#awaited.get(message[1])?.(message[2] as CallResult<unknown>);
        this.#awaited.delete(message[1]);
    }
  }

  /** The connection is gone. The other end's jobs stop, and this end's calls get `result`. */
  end(result: CallResult<never>): void {
    this.#ended = result;
    for (const id of this.#serving) this.#local.control(id, 'cancelled');
    for (const settle of this.#awaited.values()) settle(result);
    this.#awaited.clear();
  }

  async #serve(id: number, method: string, args: unknown[]): Promise<void> {
    this.#serving.add(id);
    const result = await this.#local.call(id, method, args);
    this.#serving.delete(id);
    try {
      this.#post(['result', id, result as Extract<Message, { 0: 'result' }>[2]]);
    } catch (thrown) {
      this.#post(['result', id, { problem: { ...toProblem(thrown, 'The answer') } }]);
    }
  }

  #post(message: Message): void {
    if (!this.#ended) this.#send(encode(message));
  }
}
