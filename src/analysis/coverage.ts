import { intersect, splitBox, volume, wholeBox, type Box, type Shape } from '../core/model/box';
import { checkLimit } from '../core/model/limits';

/** The parts of a tensor that no slice covers, and those that several do. Each is a list of disjoint boxes. */
export interface Coverage {
  gaps: Box[];
  overlaps: Box[];
}

/** Halves the tensor at slice borders until each part is simple. For a tiling of n slices that takes n log n steps. */
export function coverageOf(shape: Shape, slices: readonly Box[], subject = 'A tensor'): Coverage {
  const coverage: Coverage = { gaps: [], overlaps: [] };
  const pending = volume(shape) === 0 || tileOneAxis(shape, slices) ? [] : [{ region: wholeBox(shape), boxes: slices }];
  let steps = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { region } = next;
    checkLimit('coverageSteps', (steps += next.boxes.length), subject);
    const boxes = next.boxes.flatMap((box) => intersect(box, region) ?? []);
    const covering = boxes.filter(({ size }) => volume(size) === volume(region.size)).length;
    if (boxes.length === 0) addJoined(coverage.gaps, region);
    else if (covering > 1) addJoined(coverage.overlaps, region);
    else if (boxes.length > covering) {
      const [low, high] = splitBox(region, ...medianBorder(region, boxes));
      pending.push({ region: high, boxes }, { region: low, boxes });
    }
  }
  return coverage;
}

/** The usual case, which is told with no cutting: the slices are whole on all axes but one, and there follow one another. */
function tileOneAxis(shape: Shape, slices: readonly Box[]): boolean {
  const cut = shape.findIndex((length, axis) => slices.at(0)?.size[axis] !== length);
  const isWholeElsewhere = ({ start, size }: Box): boolean =>
    shape.every((length, axis) => axis === cut || (start[axis] === 0 && size[axis] === length));
  if (cut < 0 || !slices.every(isWholeElsewhere)) return false;
  let end = 0;
  for (const { start, size } of slices.toSorted((a, b) => a.start[cut] - b.start[cut])) {
    if (start[cut] !== end) return false;
    end += size[cut];
  }
  return end === shape[cut];
}

/** The middle one of the borders inside a region, on the axis that has most. */
function medianBorder(region: Box, boxes: Box[]): [axis: number, at: number] {
  const borders = region.start.map((from, axis) => {
    const edges = boxes.flatMap(({ start, size }) => [start[axis], start[axis] + size[axis]]);
    return [...new Set(edges)].filter((edge) => edge > from && edge < from + region.size[axis]);
  });
  const axis = borders.reduce((best, edges, candidate) => (edges.length > borders[best].length ? candidate : best), 0);
  return [axis, borders[axis].sort((a, b) => a - b)[borders[axis].length >> 1]];
}

/** Adds a box, joined with a recent one if together they make a box: one lost slice should read as one gap. */
function addJoined(boxes: Box[], box: Box): void {
  for (let index = boxes.length - 1; index >= Math.max(0, boxes.length - 32); index--) {
    const { start, size } = boxes[index];
    const differing = start.flatMap((from, axis) =>
      from === box.start[axis] && size[axis] === box.size[axis] ? [] : [axis],
    );
    const [axis] = differing;
    if (differing.length === 1 && start[axis] + size[axis] === box.start[axis]) {
      boxes.splice(index, 1);
      return addJoined(boxes, { start, size: size.with(axis, size[axis] + box.size[axis]) });
    }
  }
  boxes.push(box);
}
