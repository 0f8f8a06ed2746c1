// Runs the command in this process.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { runProgram } from '../cli/program';

/** `text` has both streams, and `out` only stdout. */
export async function runCommand(...words: string[]): Promise<{ status: number; text: string; out: string }> {
  const seen = { text: '', out: '' };
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, 'write').mockImplementation((chunk) => {
      if (stream === process.stdout) seen.out += String(chunk);
      return Boolean((seen.text += String(chunk)));
    }),
  );
  const status = await runProgram(words).finally(() => spies.forEach((spy) => spy.mockRestore()));
  return { status, ...seen };
}

/** A folder that lasts for the current test. */
export function folderWith(files: Record<string, string | Uint8Array> = {}, copyOf?: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorglass-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  if (copyOf) cpSync(copyOf, folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
