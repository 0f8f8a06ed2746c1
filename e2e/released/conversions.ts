// What is asked of the released page and of today's alike.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Locator, Page } from '@playwright/test';
import { convertTo } from '../support/convert';
import { casePaths, chooseFiles, waitForState } from '../support/page';

export const RELEASED = fileURLToPath(new URL('../corpus/released', import.meta.url));

interface Conversion {
  /** A case of e2e/corpus/made. Without one, the folder of images is packed. */
  source?: string;
  format: string;
  configure?: (dialog: Locator) => Promise<void>;
}

async function content(dialog: Locator, value: string) {
  await dialog.getByRole('combobox', { name: 'Content' }).selectOption(value);
}

/** The changelog's upgrade step: the release copied all metadata unasked. */
async function keepMetadata(dialog: Locator) {
  for (const box of await dialog.getByRole('checkbox', { name: /^Keep / }).all()) await box.check();
}

export const CONVERSIONS: Record<string, Conversion> = {
  'tf-v1-to-lamp': { source: 'tf-v1-slices', format: 'lamp' },
  'tf-v1-to-safetensors': { source: 'tf-v1-slices', format: 'safetensors', configure: keepMetadata },
  'tf-v1-to-tf-v1': { source: 'tf-v1-slices', format: 'tf-v1' },
  'lamp-to-tf-v1': { source: 'lamp-scalars-empty', format: 'tf-v1' },
  'lamp-to-numpy': { source: 'lamp-all-dtypes', format: 'numpy' },
  'lamp-to-recordio': { source: 'lamp-all-dtypes', format: 'recordio' },
  'pytorch-to-safetensors': { source: 'pytorch-state-dict', format: 'safetensors', configure: keepMetadata },
  'records-copied': { source: 'recordio-magic-aligned', format: 'recordio' },
  'records-extracted': { source: 'recordio-images-multilabel-crlf', format: 'zip' },
  'records-indexed': { source: 'recordio-text', format: 'recordio', configure: (dialog) => content(dialog, 'index') },
  'images-packed': { format: 'recordio' },
  'matrix-to-sagemaker': {
    source: 'recordio-sagemaker-dense',
    format: 'recordio',
    async configure(dialog) {
      await content(dialog, 'sagemaker');
      await dialog.getByRole('combobox', { name: 'Matrix' }).fill('features/values');
      await dialog.getByRole('combobox', { name: 'Labels' }).fill('label/values');
    },
  },
};

/** Between them these have every field of the report. A second case is compared with the first. */
export const REPORTS: Record<string, string[]> = {
  'missing-shard': ['tf-v1-missing-shard'],
  findings: ['safetensors-diverged'],
  records: ['recordio-truncated'],
  metadata: ['lamp-loop-state'],
  blocks: ['gguf-simple-blocks'],
  comparison: ['safetensors-step-100', 'safetensors-step-200'],
};

export async function convert(page: Page, { source, format, configure }: Conversion, folder: string) {
  await chooseFiles(page, source ? casePaths(source) : [join(RELEASED, 'images')]);
  await waitForState(page, source ? 'ready' : 'failed');
  return convertTo(page, format, folder, configure);
}
