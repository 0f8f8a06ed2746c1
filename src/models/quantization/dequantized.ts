import type { Shape } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import { computedTensor, type Compute } from '../../core/tensor/computed';
import { Module, type Decoding } from './scheme';

/** All that is needed, besides its parts, to compute a quantized weight in another thread. */
export interface Dequantization {
  /** The scheme's position in `SCHEMES`. */
  scheme: number;
  path: string;
  prefix: string;
  settings: Metadata;
  /** The parts' stored names, in the order of the inputs. */
  parts: string[];
  name: string;
  precision: string;
  shape: Shape;
  transposed?: boolean;
}

/** Without `decoding`, the scheme is loaded and opened when the first value is read. */
export function dequantized(parts: Tensor[], how: Dequantization, decoding?: Decoding): Tensor {
  const { name, shape, transposed, precision } = how;
  let opening: Promise<Decoding> | undefined;
  const startLater = (): Compute => {
    let compute: Compute | undefined;
    return async (tile, into) => (compute ??= (await (opening ??= openScheme(parts, how))).start())(tile, into);
  };
  const start = decoding ? (): Compute => decoding.start() : startLater;
  const tensor = computedTensor(name, { shape, transposed, sources: parts, start });
  return { ...tensor, storedType: precision, role: 'weight', tiedTo: parts[how.parts.indexOf(name)]?.tiedTo };
}

async function openScheme(parts: Tensor[], how: Dequantization): Promise<Decoding> {
  const scheme = (await import('./schemes')).SCHEMES[how.scheme];
  const byName = new Map(how.parts.map((name, index) => [name, parts[index]]));
  return scheme.open(new Module(how.path, how.prefix, how.settings, byName, scheme.title));
}
