import { decodeText } from '../../../core/io/bytes';

/** A data file is known by its name, since its content is that of other PyTorch files. */
export const DATA_FILE = /\.distcp( \(\d+\))?$/i;

/** The pickle begins with the name of its class. */
export function isMetadata(head: Uint8Array): boolean {
  return (
    head[0] === 0x80 &&
    /torch\.distributed\.\S*checkpoint\.metadata.{1,4}Metadata/s.test(decodeText(head.subarray(0, 80)))
  );
}
