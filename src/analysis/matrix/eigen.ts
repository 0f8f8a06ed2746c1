import type { Job } from '../../core/io/job';

const MAX_SWEEPS = 30;
/** An entry this small beside the largest on the diagonal counts as zero. */
const NEGLIGIBLE = 1e-14;

export interface Eigenpair {
  value: number;
  /** The last components of its unit vector. */
  tail: number[];
}

/** Of a symmetric matrix, by Jacobi's rotations, greatest first. Following only `tail` components saves half the work. */
export async function eigenpairs(matrix: Float64Array[], tail: number, job: Job): Promise<Eigenpair[]> {
  const rows = matrix.map((row) => row.slice(0, matrix.length));
  const size = rows.length;
  const vectors = rows.map((_, at) => new Float64Array(tail).map((__, place) => Number(size - tail + place === at)));
  const floor = NEGLIGIBLE * Math.max(...rows.map((row, at) => Math.abs(row[at])));
  for (let sweep = 0, turned = true; turned && sweep < MAX_SWEEPS; sweep++) {
    turned = false;
    for (let p = 0; p < size; p++) {
      for (let q = p + 1; q < size; q++) {
        const [off, first, second] = [rows[p][q], rows[p][p], rows[q][q]];
        if (Math.abs(off) <= floor) continue;
        turned = true;
        const ratio = (second - first) / (2 * off);
        const tangent = (ratio < 0 ? -1 : 1) / (Math.abs(ratio) + Math.hypot(ratio, 1));
        rotate(rows[p], rows[q], tangent);
        rotate(vectors[p], vectors[q], tangent);
        rows[p][p] = first - tangent * off;
        rows[q][q] = second + tangent * off;
        rows[p][q] = rows[q][p] = 0;
        for (let k = 0; k < size; k++) {
          rows[k][p] = rows[p][k];
          rows[k][q] = rows[q][k];
        }
      }
      await job.step();
    }
  }
  return rows.map((row, at) => ({ value: row[at], tail: [...vectors[at]] })).sort((a, b) => b.value - a.value);
}

function rotate(x: Float64Array, y: Float64Array, tangent: number): void {
  const cosine = 1 / Math.hypot(tangent, 1);
  const sine = tangent * cosine;
  for (let i = 0; i < x.length; i++) {
    const before = x[i];
    x[i] = cosine * before - sine * y[i];
    y[i] = sine * before + cosine * y[i];
  }
}
