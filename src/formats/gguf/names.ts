/** The whole file's name, the part's number, and the number of parts. */
export const BYTE_PART = /^(.*\.gguf)\.part(\d{1,3})of(\d{1,3})$/is;
