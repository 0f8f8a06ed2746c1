import { folderOf, withoutCopyMark } from '../../../core/io/paths';

const NAME = /(?:^|\/)(bf16_|fp16_)?(?:zero_pp_rank_(\d{1,5})_)?mp_rank_(\d{2,5})_(model|optim)_states\.pt$/;

export interface ZeroName {
  folder: string;
  /** Of an optimizer file: the precision in which the model was trained, or nothing. */
  prefix: string;
  /** Absent for the one model file of stages 1 and 2. */
  rank: number | undefined;
  /** The model-parallel rank, as it is spelled. */
  part: string;
  holds: 'model' | 'optim';
}

export function parseName(path: string): ZeroName | undefined {
  const match = NAME.exec(withoutCopyMark(path));
  if (!match) return undefined;
  const [, prefix = '', digits, part, holds] = match;
  const rank = digits ? Number(digits) : undefined;
  return { folder: folderOf(path), prefix, rank, part, holds: holds === 'model' ? 'model' : 'optim' };
}

export function pathOf({ folder, prefix, rank, part, holds }: ZeroName): string {
  const ofRank = rank === undefined ? '' : `zero_pp_rank_${rank}_`;
  return `${folder}${holds === 'optim' ? prefix : ''}${ofRank}mp_rank_${part}_${holds}_states.pt`;
}

/** Where the first rank's optimizer file may be. */
export function firstOptimizerPaths(folder: string, part = '00'): string[] {
  return ['', 'bf16_'].map((prefix) => pathOf({ folder, prefix, rank: 0, part, holds: 'optim' }));
}
