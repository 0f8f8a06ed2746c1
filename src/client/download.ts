/** Long enough for the browser to have begun saving. */
const REVOKE_AFTER_MS = 60_000;

export function download(name: string, type: string, ...content: BlobPart[]): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob(content, { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_AFTER_MS);
}
