// All the methods that a listing and its scan can do without.
export * from './adapter';
export * from './checkpoint';
export * from './comparison';
export * from './conversion';
export * from './history';
export * from './probe';
export * from './records';
export * from './selection';
export * from './tensor';
