// Playwright drives only its own patched Firefox. Puppeteer drives the one that people have.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { launch } from 'puppeteer-core';

const SWITCHED_OFF = [
  'app.normandy.enabled',
  'app.update.auto',
  'browser.region.update.enabled',
  'browser.safebrowsing.downloads.enabled',
  'browser.safebrowsing.malware.enabled',
  'browser.safebrowsing.phishing.enabled',
  'datareporting.healthreport.uploadEnabled',
  'datareporting.policy.dataSubmissionEnabled',
  'datareporting.usage.uploadEnabled',
  'dom.push.connection.enabled',
  'extensions.systemAddon.update.enabled',
  'extensions.update.enabled',
  'media.gmp-manager.updateEnabled',
  'network.captive-portal-service.enabled',
  'network.connectivity-service.enabled',
  'network.proxy.allow_bypass',
  'network.proxy.failover_direct',
  'toolkit.telemetry.enabled',
  'toolkit.telemetry.unified',
];
const TRR_OFF = 5;
const MANUAL_PROXY = 1;
const CHOSEN_FOLDER = 2;

function findFirefox(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const paths = ['firefox-esr', 'firefox'].flatMap((command) => folders.map((folder) => join(folder, command)));
  const path = process.env.FIREFOX_PATH ?? paths.find((candidate) => existsSync(candidate));
  if (!path) throw new Error('No Firefox was found. Install firefox-esr, or set FIREFOX_PATH.');
  return path;
}

/** Whatever else Firefox wants from the internet goes to the test's own host, as a proxy that has nothing. */
export function startFirefox(hostUrl: string, downloads: string, isPrivate: boolean) {
  const { hostname, port } = new URL(hostUrl);
  return launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    defaultViewport: { width: 1440, height: 900 },
    timeout: 120_000,
    extraPrefsFirefox: {
      ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, false])),
      'network.trr.mode': TRR_OFF,
      'network.proxy.type': MANUAL_PROXY,
      'network.proxy.http': hostname,
      'network.proxy.http_port': Number(port),
      'network.proxy.ssl': hostname,
      'network.proxy.ssl_port': Number(port),
      'browser.download.folderList': CHOSEN_FOLDER,
      'browser.download.dir': downloads,
      'browser.download.alwaysOpenPanel': false,
      'browser.privatebrowsing.autostart': isPrivate,
    },
  });
}
