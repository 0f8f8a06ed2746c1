import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { kernels } from './src/build/kernels.ts';
import { licenceNotices } from './src/build/licence-notices.ts';

const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self' blob:",
  "font-src 'self'",
  "worker-src 'self'",
  // A streamed download starts in a frame.
  "frame-src 'self'",
  "manifest-src 'self'",
  // A checkpoint can be opened by any URL.
  "connect-src 'self' http: https:",
  "base-uri 'none'",
  "form-action 'none'",
];

/** A tag, as a static host sends no headers of ours. The development server needs inline scripts, so it goes without. */
const contentSecurityPolicy: Plugin = {
  name: 'content-security-policy',
  apply: 'build',
  transformIndexHtml: (html) =>
    html.replace(
      /<meta charset.*>/,
      `$&\n    <meta http-equiv="Content-Security-Policy" content="${POLICY.join('; ')}" />`,
    ),
};

const offline = VitePWA({
  strategies: 'injectManifest',
  srcDir: 'workers',
  filename: 'offline.service-worker.ts',
  injectManifest: { globPatterns: ['**/*'], injectionPoint: 'self.BUILT_FILES', rollupFormat: 'iife' },
  injectRegister: false,
  manifest: false,
});

/** Has V8 compile this code off the main thread while the page is still empty, and not piecemeal after the first drop. */
const compiledAhead = {
  output: {
    postBanner: ({ name }: { name: string }) =>
      ['Workspace', 'engine.worker'].includes(name) ? '//# allFunctionsCalledOnLoad' : '',
  },
};

const licences = licenceNotices();

export default defineConfig({
  // Relative, so that the build runs under any path of any static host.
  base: './',
  plugins: [react(), kernels(), contentSecurityPolicy, licences.emit, offline],
  // One style sheet, so that the order of its rules does not depend on which view was fetched first.
  build: { cssCodeSplit: false, rolldownOptions: compiledAhead },
  worker: { format: 'es', rolldownOptions: compiledAhead, plugins: () => [licences.collect] },
});
