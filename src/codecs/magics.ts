// Apart from its codec, so that telling formats apart does not load the readers. One character is one byte.

export const TABLE_MAGIC = '\x57\xfb\x80\x8b\x24\x75\x47\xdb';
