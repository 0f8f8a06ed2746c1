import { compareNames } from '../core/text/natural-order';
import { flax } from './flax';
import type { Format } from './format';
import { gguf } from './gguf';
import { hdf5 } from './hdf5';
import { lamp } from './lamp';
import { mxnetParams } from './mxnet-params';
import { numpy } from './numpy';
import { onnx } from './onnx';
import { deepspeed } from './pytorch/deepspeed';
import { pickle } from './pytorch/pickle';
import { pytorch } from './pytorch/save';
import { pytorchDcp } from './pytorch/dcp';
import { recordio } from './records/recordio';
import { tfrecord } from './records/tfrecord';
import { safetensors } from './safetensors';
import { tfGraph } from './tensorflow/graph';
import { tfV1 } from './tensorflow/v1';
import { tfV2 } from './tensorflow/v2';
import { tflite } from './tflite';
import { orbax } from './zarr/orbax';
import { zarr } from './zarr/plain';

/** A file is offered to each format that it matches, in this order, until one takes it. The vaguest come last. */
export const FORMATS: readonly Format[] = [
  orbax,
  zarr,
  tfV2,
  tfV1,
  recordio,
  tfrecord,
  gguf,
  tflite,
  hdf5,
  mxnetParams,
  pytorchDcp,
  deepspeed,
  pytorch,
  numpy,
  safetensors,
  lamp,
  pickle,
  flax,
  tfGraph,
  onnx,
];

/** The formats that have outputs, in the order in which they are offered. */
export const WRITTEN_FORMATS = [safetensors, gguf, pytorch, numpy, tfV1, lamp, recordio, tfrecord] as const;

export const FORMAT_NAMES = FORMATS.map(({ name }) => name).sort(compareNames);
