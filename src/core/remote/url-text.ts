const LOCAL_HOST = /^(localhost|\d+(\.\d+){3}|\[[\da-f:]+\]|[\w-]+(?=:\d))(:\d+)?\//i;
const NAMED_HOST = /^[\w-]+(\.[\w-]+)+(:\d+)?\//;

/** The URL that is meant by one that begins with its host, as browsers show them. Undefined for other text. */
export function withScheme(text: string): string | undefined {
  if (LOCAL_HOST.test(text)) return `http://${text}`;
  return NAMED_HOST.test(text) ? `https://${text}` : undefined;
}

/** Slashes and colons are legal in a query, and far easier to read. */
export function readableQuery(query: string): string {
  return query.replaceAll('%2F', '/').replaceAll('%3A', ':');
}

/** Without its query and its password. A signature there would let anyone who sees the URL read the file. */
export function unsigned(url: string): string {
  return url.replace(/[?#].*/s, '').replace(/^(\w*:?\/\/)[^/]*@/, '$1');
}
