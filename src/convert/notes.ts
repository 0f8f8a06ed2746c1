import { entryOf } from '../core/collections';
import type { Note } from '../core/model/output';

const ORDER: Note['kind'][] = ['loss', 'warning', 'change', 'info'];

/** Losses first. */
export function inOrder(notes: Note[]): Note[] {
  return notes.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}

/** Gathers notes, with all the tensors that share a reason under one. */
export class Notes {
  readonly #byMessage = new Map<string, Note & { tensors: string[] }>();

  add(kind: Note['kind'], message: string, tensor?: string, remedy?: Note['remedy']): void {
    const note = entryOf(this.#byMessage, message, () => ({ kind, message, tensors: [], ...(remedy && { remedy }) }));
    if (tensor !== undefined) note.tensors.push(tensor);
  }

  with(others: Note[]): Note[] {
    return inOrder([...this.#byMessage.values(), ...others]);
  }
}
