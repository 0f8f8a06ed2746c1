// What PyTorch's own containers say of the tensors in them, under whatever key they were saved.
import type { Role, Tensor } from '../../core/model/tensor';

/** By key, for a dict that is known by its keys. */
export function rolesAmong(children: [key: string, value: unknown][]): Map<string, Role> | undefined {
  const has = (wanted: string): boolean => children.some(([key]) => key === wanted);
  return has('param_groups') && has('state') ? new Map([['state', 'optimizer']]) : undefined;
}

/** A distributed checkpoint has only paths. An optimizer shows in them as `KEY.param_groups…` beside `KEY.state…`. */
export function withFlatRoles(tensors: Tensor[], values: { name: string }[]): Tensor[] {
  const keys = new Set(values.flatMap(({ name }) => /^(.*\.|)param_groups(?:\.|$)/.exec(name)?.[1] ?? []));
  const isState = (name: string): boolean =>
    Array.from(name.matchAll(/(?<=^|\.)state\./g)).some(({ index }) => keys.has(name.slice(0, index)));
  return keys.size === 0
    ? tensors
    : tensors.map((tensor) => (isState(tensor.name) ? { ...tensor, role: 'optimizer' } : tensor));
}
