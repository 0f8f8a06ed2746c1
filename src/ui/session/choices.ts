import type { Overview } from '../../client/types';

/** Identifies a checkpoint while others come and go: its name, or its title if two share the name. */
export function keyOf({ choices }: Overview, choice: number): string {
  const { name, title } = choices[choice];
  return choices.filter((other) => other.name === name).length > 1 ? title : name;
}

/** -1 if there is none. */
export function choiceOf(overview: Overview | undefined, key: string): number {
  const choices = overview?.choices ?? [];
  const byName = choices.findIndex(({ name }) => name === key);
  return byName >= 0 ? byName : choices.findIndex(({ title }) => title === key);
}
