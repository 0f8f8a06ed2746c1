import { access, constants, open, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Report } from '../../api/report/schema';
import { causeOf } from '../../platform/node/system-error';
import { complain } from '../terminal/print';

/** Runs before the work, which may take hours. A slip such as `--html model.safetensors` must cost nothing. */
export async function checkHtmlFile(path: string): Promise<void> {
  const { HTML_START } = await import('../../api/html/page');
  const start = await startOf(path, HTML_START.length).catch(async (thrown: NodeJS.ErrnoException) => {
    if (thrown.code !== 'ENOENT') throw failure(path, thrown);
    await access(dirname(path), constants.W_OK).catch((cause: unknown) => Promise.reject(failure(path, cause)));
    return '';
  });
  if (start !== '' && start !== HTML_START)
    throw new Error(`${path} is not an earlier HTML report, so it is not written over. Give --html another name.`);
}

async function startOf(path: string, length: number): Promise<string> {
  // Without O_NONBLOCK, a pipe would wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() && !stats.isDirectory()) return '';
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, 0);
    return buffer.toString('utf8', 0, bytesRead);
  } finally {
    await file.close();
  }
}

function failure(path: string, thrown: unknown): Error {
  return new Error(`${path} cannot be written: ${causeOf(thrown)}.`);
}

export async function writeHtmlFile(path: string, report: Report): Promise<void> {
  const { reportHtml } = await import('../../api/html/page');
  await writeFile(path, reportHtml(report)).catch((thrown: unknown) => Promise.reject(failure(path, thrown)));
  complain(`Wrote ${path}.`);
}
