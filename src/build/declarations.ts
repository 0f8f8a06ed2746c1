import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import type { Plugin } from 'vite';

const IMPORT = /(from |import\()(['"])(.+?)\2/g;

/** Writes into types/ the declarations of these modules of src, and of all that they import. */
export function declarations(entries: string[]): Plugin {
  return {
    name: 'declarations',
    generateBundle() {
      const out = mkdtempSync(join(tmpdir(), 'tensorglass-types-'));
      try {
        const flags =
          '--project src/cli --noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir .'.split(' ');
        execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags, '--outDir', out], {
          stdio: 'inherit',
        });
        const placeOf = (module: string): string => join(out, 'src', `${module}.d.ts`);
        const modules = new Set(entries);
        for (const module of modules) {
          // Node's way of finding modules needs the extension.
          const source = readFileSync(placeOf(module), 'utf8').replace(IMPORT, (_, lead: string, __, path: string) => {
            const imported = posix.join(posix.dirname(module), path);
            if (!existsSync(placeOf(imported))) this.error(`The library's types need ${path}, which its users lack.`);
            modules.add(imported);
            return `${lead}'${path}.js'`;
          });
          this.emitFile({ type: 'asset', fileName: `types/${module}.d.ts`, source });
        }
      } finally {
        rmSync(out, { recursive: true });
      }
    },
  };
}
