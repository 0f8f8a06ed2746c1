import { defineConfig } from 'vite';
import { licenceNotices } from '../build/licence-notices.ts';

export default defineConfig({
  publicDir: false,
  plugins: [licenceNotices().emit],
  // All is bundled, so the package has no dependencies to install.
  ssr: { noExternal: true },
  build: {
    ssr: 'src/cli/main.ts',
    outDir: 'launcher',
    target: 'node20',
    minify: true,
    rolldownOptions: { output: { entryFileNames: 'tensorglass.js', codeSplitting: false } },
  },
});
