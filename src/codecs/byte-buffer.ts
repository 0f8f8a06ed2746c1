/** Gathers many small pieces into one chunk, which costs far less than an array for each. Numbers are little-endian. */
export class ByteBuffer {
  length = 0;
  #bytes = new Uint8Array(2 ** 10);
  #view = new DataView(this.#bytes.buffer);

  /** What has been written. It is valid until the next write. */
  get written(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }

  /** As `written`, and starts afresh. */
  take(): Uint8Array {
    const { written } = this;
    this.length = 0;
    return written;
  }

  bytes(bytes: Uint8Array): this {
    const at = this.#claim(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  uint(width: 1 | 2 | 4 | 8, value: number): this {
    if (width === 8) return this.uint(4, value % 2 ** 32).uint(4, Math.floor(value / 2 ** 32));
    const at = this.#claim(width);
    if (width === 4) this.#view.setUint32(at, value, true);
    else if (width === 2) this.#view.setUint16(at, value, true);
    else this.#bytes[at] = value;
    return this;
  }

  /** Fills in a number that was not known when its place was written. */
  setUint32(at: number, value: number): void {
    this.#view.setUint32(at, value, true);
  }

  float32(value: number): this {
    const at = this.#claim(4);
    this.#view.setFloat32(at, value, true);
    return this;
  }

  /** As protobuf writes an int64. */
  varint(value: number | bigint): this {
    if (value >= 0 && value < 2 ** 31) {
      let rest = Number(value);
      for (; rest > 0x7f; rest >>>= 7) this.uint(1, rest | 0x80);
      return this.uint(1, rest);
    }
    let rest = BigInt.asUintN(64, BigInt(value));
    for (; rest > 0x7fn; rest >>= 7n) this.uint(1, Number(rest & 0x7fn) | 0x80);
    return this.uint(1, Number(rest));
  }

  #claim(count: number): number {
    const at = this.length;
    if (at + count > this.#bytes.length) {
      const larger = new Uint8Array(Math.ceil(1.5 * (at + count)));
      larger.set(this.written);
      [this.#bytes, this.#view] = [larger, new DataView(larger.buffer)];
    }
    this.length += count;
    return at;
  }
}
