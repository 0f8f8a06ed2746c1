import { test } from '@playwright/test';

const ROUNDS = process.env.TENSORGLASS_BENCH_ROUNDS;

type Contestants<Name extends string> = Record<Name, () => Promise<number>>;

export function medians<Name extends string>(
  contestants: Contestants<Name>,
  rounds = 3,
): Promise<Record<Name, number>> {
  return inTurns(contestants, rounds, (sorted) => sorted[sorted.length >> 1]);
}

/** The least of five. */
export function best<Name extends string>(contestants: Contestants<Name>): Promise<Record<Name, number>> {
  return inTurns(contestants, 5, ([least]) => least);
}

/** Runs the contestants in turns, so that a busy spell hits them all alike. */
async function inTurns<Name extends string>(
  contestants: Contestants<Name>,
  rounds: number,
  pick: (sorted: number[]) => number,
): Promise<Record<Name, number>> {
  const runs = Object.entries<() => Promise<number>>(contestants).map(([name, run]) => ({
    name,
    run,
    all: [] as number[],
  }));
  for (let round = 0; round < Number(ROUNDS ?? rounds); round++) for (const { run, all } of runs) all.push(await run());
  console.log(`\n${test.info().title}`);
  const picked = runs.map(({ name, all }) => {
    const figure = pick(all.toSorted((a, b) => a - b));
    console.log(
      `  ${name.padEnd(28)}${figure.toFixed(3).padStart(9)}   of ${all.map((one) => one.toFixed(2)).join(' ')}`,
    );
    return [name, figure];
  });
  return Object.fromEntries(picked);
}

/** Prints a figure beside its target. A miss is a result, and does not fail the run. */
export function show(what: string, figure: number, target: { min?: number; max?: number } = {}) {
  const { min = -Infinity, max = Infinity } = target;
  const verdict = figure >= min && figure <= max ? 'met' : 'MISSED';
  const bound = Object.entries(target).map(([side, value]) => `${side} ${value}: ${verdict}`);
  console.log(`  = ${what.padEnd(26)}${figure.toFixed(2).padStart(9)}   ${bound.join()}`);
}
