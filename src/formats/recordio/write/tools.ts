// What can be written besides tensors. The dialog loads this on demand.
export { planCopy, planIndex } from './copy';
export { planExtract } from './extract';
export { planPack } from './pack';
export { planSageMaker } from './sagemaker';
