// Converts corpus cases in the page, and holds what a library read against the right answers.
import type { Locator, Page } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { convertTo } from '../support/convert';
import { casePaths, chooseFiles, expect, test, waitForState } from '../support/page';

interface Described {
  name: string;
  dtype: string;
  shape: number[];
  sha256: string;
  stats?: Record<string, number | string | null>;
}

export function expectedOf(name: string) {
  return JSON.parse(readFileSync(new URL(`../corpus/made/${name}/expected.json`, import.meta.url), 'utf8'));
}

/** Opens a corpus case by its name, or else the given files, and returns the paths that the page saved. */
export async function converted(
  page: Page,
  source: string | string[],
  format: string,
  configure?: (dialog: Locator) => Promise<void>,
): Promise<string[]> {
  await chooseFiles(page, typeof source === 'string' ? casePaths(source) : source);
  await waitForState(page, 'ready');
  return (await convertTo(page, format, test.info().outputPath('saved'), configure)).sort();
}

/** `widened` and `lost` match the types that the target lacks. All other tensors must have the very same bytes. */
export function expectTensors(found: Described[], right: Described[], lacks: { widened?: RegExp; lost?: RegExp } = {}) {
  const kept = right.filter(({ dtype }) => !lacks.lost?.test(dtype));
  const widened = new Set(kept.filter(({ dtype }) => lacks.widened?.test(dtype)).map(({ name }) => name));
  const figures = ({ stats = {} }: Described) =>
    ['nan', 'posInf', 'negInf', 'zeros', 'min', 'max'].map((key) => Number(stats[key]) + 0);
  const essence = (tensor: Described) =>
    [tensor.name, [tensor.shape, widened.has(tensor.name) ? figures(tensor) : [tensor.dtype, tensor.sha256]]] as const;
  expect(kept.length).toBeGreaterThan(0);
  expect(Object.fromEntries(found.map(essence))).toEqual(Object.fromEntries(kept.map(essence)));
}
