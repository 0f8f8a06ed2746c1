import { useRef, useState } from 'react';
import { clamp } from '../../core/clamp';
import { useListener } from './use-listener';

/** Browsers cannot lay out much more than 16 million pixels. Longer lists are mapped onto this many. */
const MAX_PIXELS = 8_000_000;
const WHEEL_LINE_PIXELS = 16;

interface ScrollGeometry {
  count: number;
  itemPixels: number;
  viewPixels: number;
}

export interface ScrollAxis {
  /** The items in view: from `first` up to `end`. */
  first: number;
  end: number;
  /** How many pixels of the first item are scrolled out of view. */
  shift: number;
  /** How long the scrolled content must be. */
  pixels: number;
  /** Scrolls as little as brings an item into view. */
  reveal: (index: number) => void;
  /** Makes an item the first in view. */
  moveTo: (index: number) => void;
}

/** Virtual scrolling along one axis, for any number of equal items. */
export function useScrollAxis(
  element: HTMLElement | null,
  axis: 'x' | 'y',
  { count, itemPixels, viewPixels }: ScrollGeometry,
): ScrollAxis {
  const property = axis === 'x' ? 'scrollLeft' : 'scrollTop';
  const inView = Math.max(0, viewPixels) / itemPixels;
  const last = Math.max(0, count - inView);
  const pixels = Math.min(count * itemPixels, MAX_PIXELS);
  const travel = Math.max(1, pixels - viewPixels);
  // In items. When scaled it is finer than the scroll bar, which is then made to follow it.
  const [wanted, setWanted] = useState(0);
  const position = Math.min(wanted, last);
  const barSetTo = useRef(-1);

  const moveTo = (target: number): void => {
    const clamped = clamp(target, 0, last);
    setWanted(clamped);
    element?.scrollTo({ [axis === 'x' ? 'left' : 'top']: last > 0 ? (clamped / last) * travel : 0 });
    barSetTo.current = element?.[property] ?? -1;
  };
  useListener(element, 'scroll', () => {
    if (!element || element[property] === barSetTo.current) return;
    barSetTo.current = element[property];
    setWanted(element[property] >= travel - 1 ? last : (element[property] / travel) * last);
  });
  useListener(element, 'wheel', (event) => {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (pixels < MAX_PIXELS || event.ctrlKey || sideways !== (axis === 'x')) return;
    // Left to the browser, one notch would leap over hundreds of items.
    event.preventDefault();
    const delta = sideways ? event.deltaX || event.deltaY : event.deltaY;
    moveTo(position + (delta * (event.deltaMode === 0 ? 1 : WHEEL_LINE_PIXELS)) / itemPixels);
  });

  return {
    first: Math.floor(position),
    end: Math.min(count, Math.ceil(position + inView)),
    shift: (position % 1) * itemPixels,
    pixels,
    moveTo,
    reveal(index) {
      if (index < position || inView < 1) moveTo(index);
      else if (index + 1 > position + inView) moveTo(index + 1 - inView);
    },
  };
}

export type Range = [start: number, end: number];

/** Widens a range to whole blocks, so that scrolling a little needs no new request. */
export function inBlocks(first: number, end: number, block: number): Range {
  return [Math.max(0, Math.floor(first / block - 0.5)) * block, Math.ceil(end / block + 0.5) * block];
}
