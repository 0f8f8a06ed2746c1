// Plays the demos, and turns their scenes into the manual's screenshots and animation. It needs ImageMagick.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const STILLS = ['run', 'sharded', 'diverged', 'two-steps', 'records', 'convert', 'repair', 'probe'];
const FRAMES = [
  'welcome',
  'sharded',
  'sharded-heat',
  'diverged',
  'diverged-cells',
  'repair',
  'run',
  'probe',
  'two-steps',
  'records',
  'convert',
];
const FRAME_CENTISECONDS = '220';
const ANIMATION = 'docs/images/demo.gif';
const MAX_ANIMATION_BYTES = 1.5e6;

const magick = ['magick', 'convert'].find((command) => spawnSync(command, ['-version']).status === 0);
if (!magick) throw new Error('The animation needs ImageMagick. Install it, and run this again.');

const scenes = mkdtempSync(join(tmpdir(), 'tensorglass-scenes-'));
const pathOf = (scene) => join(scenes, `${scene}.png`);
try {
  const playwright = createRequire(import.meta.url).resolve('@playwright/test/cli');
  const env = { ...process.env, TENSORGLASS_SCENES: scenes };
  execFileSync(process.execPath, [playwright, 'test', 'e2e/demos'], { stdio: 'inherit', env });
  for (const scene of STILLS) copyFileSync(pathOf(scene), `docs/images/${scene}.png`);
  execFileSync(magick, ['-delay', FRAME_CENTISECONDS, '-loop', '0', ...FRAMES.map(pathOf), '+dither', ANIMATION]);
  if (statSync(ANIMATION).size > MAX_ANIMATION_BYTES) throw new Error(`${ANIMATION} is too large. Drop a frame.`);
} finally {
  rmSync(scenes, { recursive: true });
}
