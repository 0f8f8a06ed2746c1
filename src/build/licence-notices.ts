import type { Plugin } from 'vite';

const PACKAGE = /^[^\0].*\/node_modules\/(@[^/]+\/)?[^/]+/;
/** The build takes this package's WebAssembly without importing it. */
const ZSTD_LICENCE = 'node_modules/@tootallnate/zstd-wasm/c/ZSTD-LICENSE';
const GGML = `## ggml (MIT)

The GGUF quantization grids are figures from https://github.com/ggml-org/llama.cpp.

Copyright (c) 2023 Georgi Gerganov`;

/**
 * Writes licenses.md, with the notice of every package that is bundled. Vite's `build.license` misses what only the
 * workers import, so `collect` goes among their plugins.
 */
export function licenceNotices(): { collect: Plugin; emit: Plugin } {
  const folders = new Set<string>();
  const note = (ids: string[]): void => {
    for (const id of ids) {
      const folder = PACKAGE.exec(id.replaceAll('\\', '/'))?.[0];
      if (folder) folders.add(folder);
    }
  };
  const collect: Plugin = { name: 'collect-licences', renderChunk: (_, chunk) => note(chunk.moduleIds) };
  const emit: Plugin = {
    ...collect,
    name: 'licence-notices',
    async generateBundle(_, bundle) {
      // A font is an asset, and so in no chunk.
      const assets = Object.values(bundle).flatMap((file) => (file.type === 'asset' ? file.originalFileNames : []));
      note(assets.map((path) => `./${path}`));
      const read = (path: string): Promise<string> => this.fs.readFile(path, { encoding: 'utf8' });
      const notices = [...folders].sort().map(async (folder) => {
        const { name, version, license } = JSON.parse(await read(`${folder}/package.json`)) as Record<string, string>;
        const file = (await this.fs.readdir(folder)).find((entry) => /^(licen[cs]e|copying)/i.test(entry));
        return `## ${name} ${version} (${license})\n\n${file ? await read(`${folder}/${file}`) : ''}`.trim();
      });
      const own = await read('LICENSE');
      const terms = own.slice(own.indexOf('Permission is')).trim();
      const sections = [
        `# Licences\n\n## Tensorglass\n\n${own.trim()}`,
        `${GGML}\n\n${terms}`,
        `## Zstandard (BSD-3-Clause), as built by @tootallnate/zstd-wasm (MIT)\n\n${(await read(ZSTD_LICENCE)).trim()}`,
        ...(await Promise.all(notices)),
      ];
      this.emitFile({ type: 'asset', fileName: 'licenses.md', source: `${sections.join('\n\n')}\n` });
    },
  };
  return { collect, emit };
}
