import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';

/** The scripts that the page requests before any drop, and their size when gzipped. */
export async function emptyPageScripts(page: Page): Promise<{ urls: string[]; bytes: number }> {
  const urls: string[] = [];
  page.on('request', (request) => request.url().endsWith('.js') && urls.push(request.url()));
  await page.goto('./', { waitUntil: 'networkidle' });
  const scripts = await Promise.all(urls.map(async (url) => (await page.request.get(url)).body()));
  return { urls, bytes: scripts.reduce((sum, script) => sum + gzipSync(script).length, 0) };
}
