import { test } from '@playwright/test';

const ROUNDS = process.env.TENSORGLASS_BENCH_ROUNDS;

/** Runs the contestants in turns, so that a busy spell hits them all alike. Returns the median of each. */
export async function medians<Name extends string>(
  contestants: Record<Name, () => Promise<number>>,
  rounds = 3,
): Promise<Record<Name, number>> {
  const runs = Object.entries<() => Promise<number>>(contestants).map(([name, run]) => ({
    name,
    run,
    all: [] as number[],
  }));
  for (let round = 0; round < Number(ROUNDS ?? rounds); round++) for (const { run, all } of runs) all.push(await run());
  console.log(`\n${test.info().title}`);
  const middles = runs.map(({ name, all }) => {
    const middle = all.toSorted((a, b) => a - b)[all.length >> 1];
    console.log(
      `  ${name.padEnd(28)}${middle.toFixed(3).padStart(9)}   of ${all.map((one) => one.toFixed(2)).join(' ')}`,
    );
    return [name, middle];
  });
  return Object.fromEntries(middles);
}

/** Prints a figure beside its target. A miss is a result, and does not fail the run. */
export function show(what: string, figure: number, target: { min?: number; max?: number } = {}) {
  const { min = -Infinity, max = Infinity } = target;
  const verdict = figure >= min && figure <= max ? 'met' : 'MISSED';
  const bound = Object.entries(target).map(([side, value]) => `${side} ${value}: ${verdict}`);
  console.log(`  = ${what.padEnd(26)}${figure.toFixed(2).padStart(9)}   ${bound.join()}`);
}
