// Each of the two formats has outputs that take the other's records.
export const RECORDIO = { id: 'recordio', name: 'RecordIO' } as const;
export const TFRECORD = { id: 'tfrecord', name: 'TFRecord' } as const;
