import { mkdirSync } from 'node:fs';
import { tensorglass } from '../support/command';
import { expect, test } from '../support/page';
import { pythonScript } from './library';

const [tensorflow, pytorch] = [pythonScript('tf', 'port_tensorflow.py'), pythonScript('rest', 'port_pytorch.py')];

test("a ported CNN with depthwise layers and a flatten gives TensorFlow's outputs in PyTorch", async () => {
  mkdirSync(test.info().outputDir, { recursive: true });
  const [source, ported] = ['model.ckpt', 'model.safetensors'].map((name) => test.info().outputPath(name));
  const [pictures, wanted] = await tensorflow('save_cnn', source);
  const { status, stdout } = await tensorglass(['convert', source, '--port-to-pytorch', '--out', ported, '--json']);
  expect(status).toBe(0);
  expect(JSON.parse(stdout).conversion.notes.filter(({ kind }) => kind === 'warning')).toEqual([]);
  const got = (await pytorch('run_cnn', ported, pictures)).flat();
  for (const [at, value] of wanted.flat().entries()) expect(got[at] / value).toBeCloseTo(1, 3);
});
