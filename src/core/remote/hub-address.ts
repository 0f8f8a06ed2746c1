// The ways in which people name a repository of the Hugging Face Hub.
import { fail } from '../model/problem';

const DEFAULT_HUB = 'https://huggingface.co';
const HUB_HOSTS = new Set(['huggingface.co', 'www.huggingface.co', 'hf.co']);
/** Only these revisions have slashes that need no escaping. */
const REVISION = String.raw`refs/pr/\d+|refs/convert/[\w-]+|[^/]+`;
const KIND = '(?:(models|datasets|spaces)/)?';
const NAME = String.raw`\w[\w.-]*`;
const HF_PATH = new RegExp(`^${KIND}(${NAME}(?:/${NAME})?)(?:@(${REVISION}))?(?:/(.*))?$`);
/** The oldest repositories have no owner. */
const PAGE_PATH = new RegExp(
  `^/${KIND}(${NAME}(?:/${NAME})??)(?:/(?:tree|blob|resolve|raw|commit)/(${REVISION})(?:/(.*))?|/?)$`,
);

export interface HubCredentials {
  token?: string;
}

/** Which Hub to ask, and as whom. */
export interface HubAccess extends HubCredentials {
  endpoint?: string;
}

export interface HubPlace {
  kind: string;
  repository: string;
  revision: string;
  /** Empty for the whole repository. */
  path: string;
}

export function isHubName(address: string): boolean {
  return /^hf:\/\//i.test(address);
}

/** Without a final slash. */
export function endpointOf({ endpoint }: HubAccess): string {
  const text = endpoint?.trim().replace(/\/+$/, '') || DEFAULT_HUB;
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  return fail('bad-option', `The Hub's address, ${text}, must begin with https:// or http://.`);
}

/** Undefined for an address that is not the Hub's. */
export function hubPlaceOf(address: string, access: HubAccess): HubPlace | undefined {
  if (isHubName(address)) {
    const match = HF_PATH.exec(address.slice('hf://'.length));
    if (match) return placeFrom(match, (path) => path);
    return fail('unsupported', `${address.split('?')[0]} is not of the form hf://OWNER/REPO[@REVISION][/PATH].`);
  }
  if (!URL.canParse(address)) return undefined;
  const { hostname, origin, pathname } = new URL(address);
  const [own, endpoint] = [origin + pathname, endpointOf(access)];
  const path = own.startsWith(`${endpoint}/`) ? own.slice(endpoint.length) : HUB_HOSTS.has(hostname) && pathname;
  const match = path && PAGE_PATH.exec(path);
  return match ? placeFrom(match, unescaped) : undefined;
}

function placeFrom(match: RegExpExecArray, decode: (path: string) => string): HubPlace {
  const [, kind = 'models', repository, revision = 'main', path = ''] = match;
  const parts = decode(path).split('/').filter(Boolean);
  if (parts.some((part) => /^\.\.?$/.test(part)))
    fail('unsupported', `A path in ${repository} cannot have . or .. in it.`);
  return { kind, repository, revision: unescaped(revision), path: parts.join('/') };
}

/** A stray % stands for itself. */
export function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A header refuses other characters, with a message that would repeat the token. */
export function checkedToken(text: string | undefined): string | undefined {
  const token = text?.trim() || undefined;
  if (token === undefined || /^[!-~]+$/.test(token)) return token;
  return fail('bad-option', "The Hub's token has spaces or other characters that no token has. Copy it again.");
}
