import { hasMagic } from '../core/io/bytes';
import { isZip } from './zip/probe';

export function isGzip(head: Uint8Array): boolean {
  return hasMagic(head, '\x1f\x8b\x08');
}

export function isTar(head: Uint8Array): boolean {
  return hasMagic(head, 'ustar', 257);
}

export function isArchive(head: Uint8Array): boolean {
  return isGzip(head) || isTar(head) || isZip(head);
}
