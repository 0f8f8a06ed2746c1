/** What a page has in the place of native-zlib.node.ts. */
export const inflateNatively: ((bytes: Uint8Array, maxBytes: number) => Uint8Array | undefined) | undefined = undefined;
