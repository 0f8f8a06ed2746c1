// How the user likes things shown. These carry over from one tensor, and one checkpoint, to the next.
import { create } from 'zustand';
import type { AxisStatistic, ModelStatistic } from '../../client/types';
import type { Notation } from '../../core/text/notation';

export type ValueMode = 'Numbers' | 'Heat map' | 'Kernels' | 'Images';

interface Preferences {
  valueMode: ValueMode;
  notation: Notation;
  axisStatistic: AxisStatistic;
  modelStatistic?: ModelStatistic;
  /** Ranking reads the whole plane, so it is off until the user asks for it. */
  showsRanking: boolean;
  rankedAxis: 'Rows' | 'Columns';
}

export const usePreferences = create<Preferences>(() => ({
  valueMode: 'Numbers',
  notation: 'exact',
  axisStatistic: 'norm',
  showsRanking: false,
  rankedAxis: 'Rows',
}));
