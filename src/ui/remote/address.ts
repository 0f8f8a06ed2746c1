// The page's own address names what is open and what is shown, so that it can be shared.
import type { DroppedFile } from '../../client/types';
import { readableQuery, unsigned } from '../../core/remote/url-text';
import { endpointOf, hubPlaceOf } from '../../core/remote/hub-address';
import { grouped } from '../../core/text/humanize';
import { isLauncherPage } from '../session/connection';
import type { Lister, Session } from '../session/machine';
import { choiceOf, keyOf } from '../session/choices';
import { compareWith } from '../session/comparing';
import { receiveSecond } from '../drops/receiving';
import { showNotice } from '../session/page';
import { openListed } from '../session/opening';
import { usePage } from '../session/page';
import { showFailure, useSession } from '../session/session';
import { ask } from '../session/use-answer';
import { showTensor, useView, type TabId } from '../session/view';

const OWN_PARAMETERS = ['url', 'checkpoint', 'tensor', 'record', 'tab', 'compare', 'compare-url', 'compare-root'];
const URL_PARAMETERS = ['url', 'compare-url'];

/** The URLs as they were given, by the function that lists their files. */
const urlsOf = new WeakMap<Lister, string[]>();
/** The same for B, by its files. */
const secondUrlsOf = new WeakMap<DroppedFile[], string[]>();
let lastAsked: [urls: string[], view?: URLSearchParams] = [[]];
let writes = 0;

/** For a place on the Hub, the Hub itself. */
function resolved(url: string): URL {
  if (hubPlaceOf(url, usePage.getState().hub)) return new URL(`${endpointOf(usePage.getState().hub)}/`);
  const whole = URL.canParse(url, location.href) ? new URL(url, location.href) : undefined;
  if (whole && /^https?:$/.test(whole.protocol)) return whole;
  throw new Error(`${url.split('?')[0]} is not an http or https address. For a bucket, use its https or signed URL.`);
}

function wholeUrls(urls: string[]): string[] {
  return urls.map((url) => (hubPlaceOf(url, usePage.getState().hub) ? url : resolved(url).href));
}

/** Compares what is open with the checkpoint at these URLs. */
export function compareWithUrls(urls: string[]): Promise<void> {
  return receiveSecond(async (client) => {
    const files = (await client.call('locate', [wholeUrls(urls), usePage.getState().hub])) as DroppedFile[];
    secondUrlsOf.set(files, urls);
    return files;
  }, true);
}

/** `view` holds the parameters that say what to show. */
export async function openUrls(urls: string[], view = new URLSearchParams()): Promise<void> {
  const whole = wholeUrls(urls);
  const list: Lister = (client) =>
    client.call('locate', list.launcher ? [whole] : [whole, usePage.getState().hub]) as Promise<DroppedFile[]>;
  list.launcher = isLauncherPage() && whole.join() === new URL('files/', location.href).href;
  urlsOf.set(list, urls);
  lastAsked = [urls, view];
  await openListed(list, { checkpoint: view.get('checkpoint') ?? undefined, onShown: () => restore(view) });
}

/** After a failure: the same addresses, and what the link said to show. */
export function openAgain(): Promise<void> {
  return openUrls(...lastAsked);
}

async function restore(view: URLSearchParams): Promise<void> {
  const [name, tab] = [view.get('tensor'), view.get('tab')];
  const comparing = restoreComparison(view);
  const tensor = name === null ? undefined : await ask('findTensor', name);
  if (tensor !== undefined) showTensor(tensor);
  else if (name !== null) showNotice(`The link names the tensor "${name}", which this checkpoint does not have.`);
  showLinkedRecord(Number(view.get('record')));
  // The workspace shows its first tab in place of one that it does not have.
  if (tab) useView.setState({ tab: tab as TabId });
  await comparing;
}

async function restoreComparison(view: URLSearchParams): Promise<void> {
  const [key, urls, tab] = [view.get('compare'), view.getAll('compare-url'), view.get('tab')];
  if (key === null && urls.length === 0) return;
  const { overview, epoch } = useSession.getState();
  const choice = choiceOf(overview, key ?? '');
  if (urls.length === 0 && choice < 0) return showNotice(`The link compares with ${key}, which is not here any more.`);
  // A new comparison shows its own tab, before its overview arrives.
  const stop = useSession.subscribe((now) => {
    if (now.epoch === epoch && !now.overview?.comparison && !now.overview?.byHashes) return;
    stop();
    if (now.epoch === epoch && tab) useView.setState({ tab: tab as TabId });
  });
  await (urls.length > 0 ? compareWithUrls(urls) : compareWith({ choice, roots: view.getAll('compare-root') })).finally(
    stop,
  );
}

/** A record that the walk has yet to reach is shown once it is counted. */
export function showLinkedRecord(index: number): void {
  if (!Number.isSafeInteger(index) || index <= 0) return;
  const { epoch } = useSession.getState();
  const look = (): void => {
    const { overview, epoch: now } = useSession.getState();
    const { count = 0, complete = true } = overview?.checkpoint?.records ?? {};
    if (now === epoch && index >= count && !complete) return;
    stop();
    if (now !== epoch) return;
    if (index < count) useView.setState({ record: { index } });
    else showNotice(`The link names record ${grouped(index)}, which this file does not have.`);
  };
  const stop = useSession.subscribe(look);
  look();
}

export function answerLink(open: boolean): void {
  const { link } = usePage.getState();
  usePage.setState({ link: undefined });
  if (open && link) openUrls(link.parameters.getAll('url'), link.parameters).catch(showFailure);
  else replaceParameters([]);
}

/** Only whoever started the launcher knows the address of its page, so a link there needs no confirmation. */
function isOwnLaunch(): boolean {
  return isLauncherPage() && /^(127\.0\.0\.1|localhost|\[::1\])$/.test(location.hostname);
}

/** Opens what the address names, and from then on keeps the address up to date. */
export function followAddress(): void {
  const update = (): void => void writeAddress().catch(() => {});
  const keyOfState = ({ phase, epoch, overview }: Session): string =>
    String([phase, epoch, overview?.comparison?.serial, overview?.byHashes?.serial]);
  useSession.subscribe((now, before) => keyOfState(now) !== keyOfState(before) && update());
  useView.subscribe(
    (now, before) => (['tab', 'selection', 'record'] as const).some((key) => now[key] !== before[key]) && update(),
  );

  const parameters = new URLSearchParams(location.search);
  const urls = parameters.getAll('url');
  if (urls.length === 0) return;
  replaceParameters([...parameters].filter(([name]) => OWN_PARAMETERS.includes(name)));
  try {
    const foreign = [...urls, ...parameters.getAll('compare-url')]
      .map(resolved)
      .filter(({ origin }) => origin !== location.origin);
    usePage.setState({ link: { hosts: [...new Set(foreign.map(({ host }) => host))], parameters } });
    if (foreign.length === 0 || isOwnLaunch()) answerLink(true);
  } catch (thrown) {
    showFailure(thrown);
  }
}

async function writeAddress(): Promise<void> {
  const write = ++writes;
  const { phase, overview, source } = useSession.getState();
  if (phase === 'opening') return;
  if (phase !== 'empty') usePage.setState({ link: undefined });
  if (usePage.getState().link) return;
  const urls = source?.listAgain && urlsOf.get(source.listAgain);
  const { tab, selection, record } = useView.getState();
  const recordEntry = record.index > 0 ? [['record', String(record.index)]] : [];
  if (!urls) return replaceParameters(new URLSearchParams(location.search).has('demo') ? recordEntry : []);

  const entries = [...urls.map((url) => ['url', url]), ...recordEntry];
  // A folder that has one step today may have more when the link is followed.
  const mayGrow = urls.some((url) => resolved(url).pathname.endsWith('/'));
  if (overview?.checkpoint && (mayGrow || overview.choices.length > 1)) {
    entries.push(['checkpoint', keyOf(overview, overview.checkpoint.choice)]);
  }
  const { comparison, byHashes } = overview ?? {};
  if (overview && comparison?.choice !== undefined) {
    entries.push(['compare', keyOf(overview, comparison.choice)]);
    for (const root of comparison.alignment.roots ?? []) entries.push(['compare-root', root]);
  } else if ((comparison ?? byHashes) && source.secondFiles) {
    for (const url of secondUrlsOf.get(source.secondFiles) ?? []) entries.push(['compare-url', url]);
  }
  const tensor = selection.at(-1);
  if (tensor !== undefined) entries.push(['tensor', (await ask('tensor', tensor)).name]);
  if (tab) entries.push(['tab', tab]);
  if (write === writes) replaceParameters(entries);
}

/** Parameters that mean something to another part of the page stay. */
function replaceParameters(entries: string[][]): void {
  const url = new URL(location.href);
  if (entries.length === 0 && !url.searchParams.has('url') && !url.searchParams.has('record')) return;
  for (const name of OWN_PARAMETERS) url.searchParams.delete(name);
  for (const [name, value] of entries)
    url.searchParams.append(name, URL_PARAMETERS.includes(name) ? unsigned(value) : value);
  url.search = readableQuery(url.search);
  if (url.href !== location.href) history.replaceState(history.state, '', url);
}
