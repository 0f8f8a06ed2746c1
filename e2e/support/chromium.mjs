// Finds the browser that the tests drive. Run as a script, it installs one where there is none.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from '@playwright/test';

/** Keeps the browser from calling home during a test. */
export const QUIET_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'chrome.exe'];
const SHELL = 'chromium-headless-shell';
const MAC_APPS = ['Chromium', 'Google Chrome'].map((name) => `Applications/${name}.app/Contents/MacOS/${name}`);
const WINDOWS_APPS = ['Chromium', 'Google/Chrome'].map((name) => `${name}/Application/chrome.exe`);

function within(folders, files) {
  return files.flatMap((file) => folders.filter(Boolean).map((folder) => join(folder, file)));
}

/** The path of Chromium or Chrome, or undefined. */
export function findChromium() {
  const { env } = process;
  if (env.CHROMIUM_PATH) {
    if (existsSync(env.CHROMIUM_PATH)) return env.CHROMIUM_PATH;
    throw new Error(`CHROMIUM_PATH names ${env.CHROMIUM_PATH}, which does not exist. Correct it or unset it.`);
  }
  return [
    ...within((env.PATH ?? '').split(delimiter), COMMANDS),
    ...within(['/usr/bin', '/usr/local/bin', '/opt/google/chrome', '/snap/bin'], COMMANDS),
    ...within(['/', env.HOME], MAC_APPS),
    ...within([env.LOCALAPPDATA, env.PROGRAMFILES, env['PROGRAMFILES(X86)']], WINDOWS_APPS),
    chromium.executablePath(),
  ].find((path) => existsSync(path));
}

/** Chromium without its windows and menus, where that is installed. It opens a new context in half the time. */
export function findTestBrowser() {
  const shells = process.env.CHROMIUM_PATH ? [] : within((process.env.PATH ?? '').split(delimiter), [SHELL]);
  return shells.find((path) => existsSync(path)) ?? findChromium();
}

function succeeds(command, ...args) {
  return spawnSync(command, args, { stdio: 'inherit' }).status === 0;
}

function installFromPlaywright() {
  const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
  // A bare Linux lacks the libraries that the download links to, and only root can add them.
  const libraries = process.getuid?.() === 0 && existsSync('/etc/debian_version') ? ['--with-deps'] : [];
  return succeeds(process.execPath, cli, 'install', '--no-shell', ...libraries, 'chromium');
}

function installFromDebian() {
  if (!existsSync('/etc/debian_version')) return;
  const aptGet = process.getuid() === 0 ? ['apt-get'] : ['sudo', 'apt-get'];
  if (succeeds(...aptGet, 'update'))
    succeeds(...aptGet, 'install', '--yes', '--no-install-recommends', 'chromium', SHELL);
}

function ensureChromium() {
  if (!findChromium() && !installFromPlaywright()) installFromDebian();
  const path = findTestBrowser();
  if (!path) throw new Error('No Chromium or Chrome was found or could be installed. Set CHROMIUM_PATH to one.');
  console.log(`Browser: ${path}`);
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) ensureChromium();
