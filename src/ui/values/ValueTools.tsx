import type { ReactNode } from 'react';
import type { TensorDetail } from '../../client/types';
import { sameShape, shapeText } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import { selectionText } from '../../core/model/selection';
import { notationsFor, type Notation } from '../../core/text/notation';
import { parseIndex } from '../../core/text/typed';
import { parseReshape, parseSelection } from '../../core/text/typed-selection';
import { usePreferences } from '../session/preferences';
import { Dropdown } from '../widgets/Dropdown';
import { TypedField } from './TypedField';
import type { Position } from './use-position';

export function useNotation(dtype: DType): Notation {
  const notation = usePreferences((chosen) => chosen.notation);
  return notationsFor(dtype).includes(notation) ? notation : 'exact';
}

interface Props {
  tensor: TensorDetail;
  position: Position;
  onGoTo: (index: readonly number[]) => void;
}

export function ValueFields({ tensor, position: { shape, selection, select, reshape }, onGoTo }: Props): ReactNode {
  const letters = shape.slice(0, 7).map((_, axis) => 'ijklmn'[axis] ?? '…');
  const example = shape.length > 2 ? '0, ..., 1:3' : shape.length > 1 ? '0, 1:3' : '1:3';
  return (
    <>
      <TypedField
        label="Go to index"
        placeholder={`Go to ${letters.join(', ')}`}
        onEnter={(text) => onGoTo(parseIndex(text, shape))}
      />
      <TypedField
        label="Select, as in NumPy"
        placeholder={`Select [${example}]`}
        value={selection && selectionText(selection, shape)}
        onEnter={(text) => select(text ? parseSelection(text, shape) : undefined)}
      />
      <TypedField
        label="Reshape, by splitting axes"
        placeholder={`Reshape ${shapeText([2, -1, ...tensor.shape.slice(1)])}`}
        value={sameShape(shape, tensor.shape) ? '' : shapeText(shape)}
        onEnter={(text) => reshape(text ? parseReshape(text, tensor.shape) : tensor.shape)}
      />
    </>
  );
}

export function NotationSelect({ dtype }: { dtype: DType }): ReactNode {
  const notation = useNotation(dtype);
  const options = notationsFor(dtype);
  if (options.length < 2) return null;
  return (
    <Dropdown
      aria-label="Digits"
      options={options.map((option) => [option, typeof option === 'number' ? `${option} digits` : option] as const)}
      value={notation}
      onChange={(next) => usePreferences.setState({ notation: next })}
    />
  );
}
