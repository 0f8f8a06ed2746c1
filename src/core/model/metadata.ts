/** 64-bit integers that a number cannot hold are decimal strings. */
export type MetadataValue = null | boolean | number | string | MetadataValue[] | Metadata;

export interface Metadata {
  [key: string]: MetadataValue;
}
