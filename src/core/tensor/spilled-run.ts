// A run of elements in a spill, of which any stretch can be read back.
import { concatBytes } from '../io/bytes';
import type { Spill } from '../io/spill';
import { bytesOfView, type Elements } from './elements';

/** Reads the elements `from` up to `to`. Numbers go into the bytes that `room` gives. */
export type SpilledRun = (from: number, to: number, room: (length: number) => Uint8Array) => Elements;

/** A number has `unit` bytes. Undefined if there was no room. */
export function spillRun(spill: Spill, unit: number, elements: Elements): SpilledRun | undefined {
  if (Array.isArray(elements)) return spillStrings(spill, elements);
  const offset = spill.append(elements);
  return offset === undefined ? undefined : numbersAt(spill, offset, unit);
}

/** Their text, and a table of where each begins and the last ends. */
function spillStrings(spill: Spill, strings: Uint8Array[]): SpilledRun | undefined {
  const table = new Float64Array(strings.length + 1);
  strings.forEach(({ length }, at) => (table[at + 1] = table[at] + length));
  const [tableAt, textAt] = [spill.append(bytesOfView(table)), spill.append(concatBytes(strings))];
  return tableAt === undefined || textAt === undefined ? undefined : stringsAt(spill, tableAt, textAt);
}

// These two stand apart, so that what they return keeps none of the elements in memory.

function numbersAt(spill: Spill, offset: number, unit: number): SpilledRun {
  return (from, to, room) => {
    const bytes = room((to - from) * unit);
    spill.read(offset + from * unit, bytes);
    return bytes;
  };
}

function stringsAt(spill: Spill, tableAt: number, textAt: number): SpilledRun {
  return (from, to) => {
    const edges = new Float64Array(to - from + 1);
    spill.read(tableAt + from * edges.BYTES_PER_ELEMENT, bytesOfView(edges));
    const text = new Uint8Array(edges[to - from] - edges[0]);
    spill.read(textAt + edges[0], text);
    return Array.from({ length: to - from }, (_, at) => text.subarray(edges[at] - edges[0], edges[at + 1] - edges[0]));
  };
}
