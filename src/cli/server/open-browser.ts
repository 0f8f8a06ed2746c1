import { spawn } from 'node:child_process';

/** Undefined where there is no screen. On a server, xdg-open would start a text browser in this terminal. */
function opener(): string[] | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  if (BROWSER) return [BROWSER];
  if (SSH_CONNECTION) return undefined;
  if (process.platform === 'darwin') return ['open'];
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler'];
  return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : undefined;
}

export function openBrowser(address: string): void {
  const [command, ...args] = opener() ?? [];
  if (!command) return;
  spawn(command, [...args, address], { stdio: 'ignore', detached: true })
    .on('error', () => console.error(`${command} could not be run. Open the address in your browser.`))
    .unref();
}
