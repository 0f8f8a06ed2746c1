// Conversions without a browser: the output stays in memory.
import type { Destination } from '../convert/save';
import { concatBytes } from '../core/io/bytes';
import { Job } from '../core/io/job';
import type { ConvertRequest } from '../api/convert/options';
import { reportFrom, scannedSession, type TestSession, type TestFile } from './sessions';

export const TARGETS = ['lamp', 'tf-v1', 'recordio', 'safetensors', 'numpy', 'pytorch'] as const;

export const PLAIN_QUERY = {
  filter: { text: '', regex: false, dtype: '' },
  sort: { column: 'name' as const, descending: false },
  tree: false,
  expanded: [],
};

export function tensorRequest(to: string, options: ConvertRequest = {}): ConvertRequest {
  return { to, content: 'tensors', name: 'out', ...options };
}

/** `files` has only what was committed. `closed` names every file that was let to look complete. */
export function memoryDestination() {
  const pending: TestFile[] = [];
  const files: TestFile[] = [];
  const closed: string[] = [];
  const destination: Destination<TestFile> = {
    prepare: async () => {},
    async create({ name }) {
      const parts: Uint8Array[] = [];
      return {
        write: async (chunk) => void parts.push(chunk.slice()),
        async close() {
          closed.push(name);
          pending.push({ path: name, content: concatBytes(parts) });
        },
      };
    },
    async commit() {
      files.push(...pending);
      return files;
    },
    discard: async () => void pending.splice(0),
  };
  return { destination, files, closed };
}

/** Converts, and opens the output as a user would. */
export async function roundTrip(session: TestSession, request: ConvertRequest) {
  const plan = await session.plan(new Job(), request);
  const { destination, files } = memoryDestination();
  await session.convert(new Job(), request, destination);
  const [reopened] = (await reportFrom(await scannedSession(files))).checkpoints;
  return { plan, files, reopened };
}
