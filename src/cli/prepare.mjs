// npm runs this before it packs the project, and when it installs it from git. Both need the build.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

function npm(...args) {
  // What this prints must stay out of `npm pack`'s own output.
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: ['ignore', 2, 2] });
}

// After `npm ci`, `npm start` and `npm test` build for themselves.
if (process.env.npm_command !== 'ci') {
  // A global install from git passes its --global on, so the clone gets no build tools.
  if (!existsSync('node_modules/vite')) {
    npm('ci', '--global=false', '--location=project', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
  }
  npm('run', 'build');
}
