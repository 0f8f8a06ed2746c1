import type { ReactNode } from 'react';
import { clamp } from '../../core/clamp';
import type { Shape } from '../../core/model/box';
import { Dropdown } from '../widgets/Dropdown';

/** A two-dimensional cut through a tensor. */
export interface Plane {
  rowAxis: number;
  columnAxis: number;
  /** An index for every axis. Those of the plane's own two axes are ignored. */
  at: Shape;
}

/** The last two axes for which `interesting` holds. If there are fewer, the last long axes fill in. */
export function firstPlane(shape: Shape, interesting: (axis: number) => boolean = () => false): Plane {
  const rank = (axis: number): number => 2 * Number(interesting(axis)) + Number(shape[axis] > 1);
  const best = shape.map((_, axis) => axis).sort((a, b) => rank(b) - rank(a) || b - a);
  const [rowAxis = 0, columnAxis = 1] = best.slice(0, 2).sort((a, b) => a - b);
  return { rowAxis, columnAxis, at: shape.map(() => 0) };
}

interface Props {
  shape: Shape;
  plane: Plane;
  onChange: (plane: Plane) => void;
}

export function PlanePicker({ shape, plane, onChange }: Props): ReactNode {
  if (shape.length < 3) return null;
  const { rowAxis, columnAxis, at } = plane;
  const axisSelect = (label: string, value: number, choose: (axis: number) => Partial<Plane>): ReactNode => (
    <label className="row">
      {label}
      <Dropdown
        options={shape.map((length, axis) => [axis, `axis ${axis} (${length})`] as const)}
        value={value}
        onChange={(axis) => onChange({ ...plane, ...choose(axis) })}
      />
    </label>
  );
  const moveTo = (axis: number, index: number): void =>
    onChange({ ...plane, at: at.with(axis, clamp(Math.floor(index) || 0, 0, shape[axis] - 1)) });
  return (
    <div className="row wrap plane-picker">
      {axisSelect('rows', rowAxis, (axis) => ({
        rowAxis: axis,
        columnAxis: axis === columnAxis ? rowAxis : columnAxis,
      }))}
      {axisSelect('columns', columnAxis, (axis) => ({
        columnAxis: axis,
        rowAxis: axis === rowAxis ? columnAxis : rowAxis,
      }))}
      {shape.map((length, axis) => {
        if (axis === rowAxis || axis === columnAxis || length < 2) return null;
        const input = { min: 0, max: length - 1, value: at[axis] };
        return (
          <span key={axis} className="row">
            axis {axis}
            <input
              type="range"
              aria-label={`Slide along axis ${axis}`}
              {...input}
              onChange={(event) => moveTo(axis, event.target.valueAsNumber)}
            />
            <input
              type="number"
              aria-label={`Index on axis ${axis}`}
              {...input}
              onChange={(event) => moveTo(axis, event.target.valueAsNumber)}
            />
          </span>
        );
      })}
    </div>
  );
}
