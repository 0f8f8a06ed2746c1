import { groupBy } from '../../../core/collections';
import type { Tensor } from '../../../core/model/tensor';

const ATTRIBUTES = '/.ATTRIBUTES/';
const SLOT = '/.OPTIMIZER_SLOT/';

/**
 * An object graph's name without its boilerplate. A slot goes under its optimizer, so that
 * `model/w/.OPTIMIZER_SLOT/optimizer/m/.ATTRIBUTES/VARIABLE_VALUE` is `optimizer/m/model/w`.
 */
function tidied(name: string): string {
  const at = name.lastIndexOf(ATTRIBUTES);
  if (at < 0) return name;
  const attribute = name.slice(at + ATTRIBUTES.length);
  const path = [...name.slice(0, at).split(SLOT).reverse(), attribute === 'VARIABLE_VALUE' ? '' : attribute];
  const joined = path.filter((part) => part !== '').join('/');
  return joined.replace(/\.([.S])/g, (_, escaped) => (escaped === 'S' ? '/' : '.')) || name;
}

/** Tensors that would be displayed alike keep their stored names. */
export function withDisplayNames(tensors: Tensor[]): Tensor[] {
  for (const [displayName, alike] of groupBy(tensors, ({ name }) => tidied(name))) {
    if (alike.length === 1 && displayName !== alike[0].name) alike[0].displayName = displayName;
  }
  return tensors;
}
