// Builds the conda-forge environments that have each format's own library, and real servers. They lie outside the checkout.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ENVIRONMENTS = ['tf', 'rest', 'servers', 'llama'] as const;
/** The others are built by the benchmark that needs them. */
export type Environment = (typeof ENVIRONMENTS)[number] | 'jax';

export function prefixOf(name: Environment): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tensorglass', name);
}

/** Each line of a spec is `name`, `name=version` or `name=version=build`, and each installed package has a file `name-version-build.json`. */
function satisfies(prefix: string, spec: string): boolean {
  const folder = join(prefix, 'conda-meta');
  const installed = existsSync(folder) ? readdirSync(folder) : [];
  return readFileSync(spec, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.trim().split('='))
    .every(([name, version = '\\d+']) => installed.some((file) => new RegExp(`^${name}-${version}[.-]`).test(file)));
}

export default function buildEnvironments(): void {
  for (const name of ENVIRONMENTS) buildEnvironment(name);
}

export function buildEnvironment(name: Environment): void {
  const prefix = prefixOf(name);
  const spec = fileURLToPath(new URL(`environments/${name}.txt`, import.meta.url));
  if (satisfies(prefix, spec)) return;
  console.log(`Building ${prefix}. This downloads some hundreds of MB, once.`);
  const command = ['create', '--yes', '--quiet', '--prefix', prefix, '-c', 'conda-forge', '--file', spec];
  const { error, status } = spawnSync('micromamba', command, { stdio: 'inherit' });
  if (error) {
    throw new Error(
      `These tests need micromamba to build ${prefix}, and it could not be run (${error.message}). ` +
        'Install it and put it on the PATH. `npm test` does not need it.',
    );
  }
  if (status !== 0) throw new Error(`micromamba could not build ${prefix}. Remove that folder and try again.`);
}
