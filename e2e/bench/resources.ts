// Memory and processor time. It reads /proc, so it works on Linux only.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { COMMAND } from '../support/command';

const SAMPLE_MS = 50;
/** Makes a program print its peak memory, in kB, and its processor time, in µs, as it ends. */
const PRINT_USAGE =
  'data:text/javascript,process.on("exit",()=>{const u=process.resourceUsage();console.error([u.maxRSS,u.userCPUTime+u.systemCPUTime].join(" "))})';

function status(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return '';
  }
}

const field = (text: string, name: string) => Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0);

/** In MB, over all of the browser's processes. Pages of mapped files, such as its own code, do not count. */
function browserMemory(pids: string[]): number {
  return pids
    .map(status)
    .reduce((sum, text) => sum + ((field(text, 'RssAnon') + field(text, 'RssShmem')) * 1024) / 1e6, 0);
}

function browserProcesses(): string[] {
  const all = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const texts = new Map(all.map((pid) => [pid, status(pid)]));
  const isOurs = (pid: string): boolean =>
    pid === String(process.pid) || (texts.has(pid) && isOurs(String(field(texts.get(pid)!, 'PPid'))));
  return all.filter((pid) => /^Name:\s*chrom/.test(texts.get(pid)!) && isOurs(pid));
}

/** How far memory rises above where it stood, at its peak, in MB. */
export async function memoryGrowth(work: () => Promise<unknown>): Promise<number> {
  const sample = () => browserMemory(browserProcesses());
  const before = sample();
  let peak = before;
  const timer = setInterval(() => (peak = Math.max(peak, sample())), SAMPLE_MS);
  await work().finally(() => clearInterval(timer));
  return Math.max(peak, sample()) - before;
}

/** The seconds of processor time that all of the browser's processes spend meanwhile. */
export async function processorSeconds(work: () => Promise<unknown>): Promise<number> {
  const ticks = (pid: string): number => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
    return Number(user) + Number(system);
  };
  const before = new Map(browserProcesses().map((pid) => [pid, ticks(pid)]));
  await work();
  return browserProcesses().reduce((sum, pid) => sum + ticks(pid) - (before.get(pid) ?? 0), 0) / 100;
}

/** Of one run of the command, which must succeed. */
export const peakMegabytes = (...args: string[]) => peakEndingWith(0, args);

export const peakEndingWith = async (status: number, args: string[]) => (await usageOf(status, args)).megabytes;

/** The peak memory and processor time of one run of the command, which must end with this status. */
export async function usageOf(status: number, args: string[]): Promise<{ megabytes: number; seconds: number }> {
  const { code = 0, stderr } = await promisify(execFile)(process.execPath, [
    '--import',
    PRINT_USAGE,
    COMMAND,
    ...args,
  ]).catch((failure) => failure);
  if (code !== status) throw new Error(`${args.join(' ')} ended with ${code}: ${stderr}`);
  const [kilobytes, microseconds] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { megabytes: (kilobytes * 1024) / 1e6, seconds: microseconds / 1e6 };
}
