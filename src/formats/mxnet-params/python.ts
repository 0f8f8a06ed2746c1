import { quoted, type PythonLoader } from '../python-loader';

export const python: PythonLoader = ({ name }, { roots }) => `import mxnet as mx

saved = mx.nd.load(${quoted(roots[0].path)})
tensor = (saved if isinstance(saved, dict) else {str(i): a for i, a in enumerate(saved)})[${quoted(name)}].asnumpy()`;
