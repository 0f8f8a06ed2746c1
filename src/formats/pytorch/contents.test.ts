import { describe, expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { PyGlobal, PyObject, PyReference } from '../../codecs/pickle/values';
import { contentsOf } from './contents';
import { globalsReport } from '../../codecs/pickle/globals';

const storage = new PyReference(['storage', new PyGlobal('torch.FloatStorage'), '0', 'cpu', 6]);
const tensor = (offset = 0) => new PyObject('torch._utils._rebuild_tensor_v2', [storage, offset, [6], [1]]);
const dict = (fields) => new Map(Object.entries(fields));
const doubled = (leaf, times) => indices(times).reduce((half) => [half, half], leaf);
const names = (value) => contentsOf(value, 'model.pt').tensors.map(({ name }) => name);

describe('the contents of a pickle', () => {
  test('a cycle is followed once', () => {
    const parent = dict({ weight: tensor() });
    parent.set('child', dict({ parent, bias: tensor() }));
    expect(names(dict({ model: parent }))).toEqual(['model.weight', 'model.child.bias']);
    expect(contentsOf(dict({ model: parent }), '').plain).toEqual({
      model: { child: { parent: 'the same as model' } },
    });
  });

  test('shared tensors are listed under each path', () => {
    expect(names(doubled(tensor(), 2))).toEqual(['0.0', '0.1', '1.0', '1.1']);
  });

  test('an exponential tree of plain values is not spelled out', () => {
    expect(JSON.stringify(contentsOf(doubled(1, 100), '').plain).length).toBeLessThan(20_000);
  });

  test.each([
    ['an exponential tree of tensors', doubled(tensor(), 100), 'repeats by reference'],
    ['deep nesting', indices(100_000).reduce((inner) => [inner], []), 'levels of nesting'],
    ['one long text used many times', new Array(1000).fill('x'.repeat(2 ** 20)), 'bytes of header'],
  ])('%s is refused by its limit', (_, value, words) => expect(() => names(value)).toThrow(words), 30_000);

  test('a tensor that wraps itself, or leaves its storage, is damaged', () => {
    const parameter = new PyObject('torch._utils._rebuild_parameter', []);
    parameter.args.push(parameter);
    const { tensors } = contentsOf([parameter, tensor(1), tensor()], '');
    expect(tensors.map(({ saved }) => saved.kind)).toEqual(['damaged', 'damaged', 'view']);
  });

  test('__proto__ is a key like any other', () => {
    expect(JSON.stringify(contentsOf(new Map([['__proto__', dict({ a: 1 })]]), '').plain)).toBe(
      '{"__proto__":{"a":1}}',
    );
  });

  test.each(['torch.load', 'torch.storage._load_from_bytes', 'builtins.getattr', 'torch.Size.mro', 'my.torch.Size'])(
    '%s is not well known',
    (name) => expect(globalsReport([name], 'model.pt').problems[0].message).toContain(name),
  );
});
