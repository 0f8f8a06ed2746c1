export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** The folder part with its final slash, or '' for a bare name. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

/** From '' down to the folder that has the file. */
export function foldersAbove(path: string): string[] {
  return ['', ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))];
}

export function withoutExtension(path: string): string {
  return path.replace(/(?<=[^/])\.[^./]*$/, '');
}

/** Resolves a path found in the file `from`. Undefined if it is absolute or climbs out of what was dropped. */
export function resolvePath(from: string, relative: string): string | undefined {
  if (/^([/\\]|[a-z]+:[/\\])/i.test(relative)) return undefined;
  const parts = from.split('/').slice(0, -1);
  for (const part of relative.split(/[/\\]/)) {
    if (part === '..' && parts.pop() === undefined) return undefined;
    if (part !== '..' && part !== '.' && part !== '') parts.push(part);
  }
  return parts.join('/');
}

const COPY_MARK = / \(\d+\)(?=(\.[^/]*)?$)/;

/** The ` (1)` that a browser adds to a second download, or ''. */
export function copyMarkOf(path: string): string {
  return COPY_MARK.exec(path)?.[0] ?? '';
}

export function withoutCopyMark(path: string): string {
  return path.replace(COPY_MARK, '');
}

/** Equal for names that differ only by what copying between machines does to them. */
export function looseName(path: string): string {
  return withoutCopyMark(path.replaceAll('\\', '/')).normalize('NFC').toLowerCase();
}

/** Whether the path leads only downwards from a folder. */
export function staysInside(path: string): boolean {
  return path.split(/[/\\]/).every((part) => part !== '' && part !== '.' && part !== '..' && !part.includes('\0'));
}
