export const MAGIC = '\x89HDF\r\n\x1a\n';
/** In a `.keras` file, or in the folder that Keras saves in its place. */
export const KERAS_WEIGHTS = 'model.weights.h5';
/** The list of shards that Keras or Transformers writes. */
export const INDEX_NAME = /\.(weights|h5\.index)( \(\d+\))?\.json$/i;
