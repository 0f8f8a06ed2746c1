// Apart from their codecs, so that telling formats apart does not load the readers. One character is one byte.

export const TABLE_MAGIC = '\x57\xfb\x80\x8b\x24\x75\x47\xdb';
export const RECORDIO_MAGIC = '\x0a\x23\xd7\xce';
export const LAMP_STREAM_MAGIC = 'LAMP__';
export const NPY_MAGIC = '\x93NUMPY';
