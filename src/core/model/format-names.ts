/** By id. They stand apart from the formats so that the page can name them without loading a reader. */
export const FORMAT_NAMES = {
  lamp: 'lamp TensorList',
  'tf-v1': 'TensorFlow V1',
  recordio: 'RecordIO',
  safetensors: 'safetensors',
  numpy: 'NumPy',
  'tf-v2': 'TensorFlow V2',
  pytorch: 'PyTorch',
  'pytorch-dcp': 'PyTorch DCP',
  gguf: 'GGUF',
  onnx: 'ONNX',
  'mxnet-params': 'MXNet',
};

export type FormatId = keyof typeof FORMAT_NAMES;
