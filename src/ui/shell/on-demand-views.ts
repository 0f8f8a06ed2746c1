import { onDemand } from '../widgets/on-demand';

const load = (): Promise<typeof import('./detail-views')> => import('./detail-views');

export const views = {
  AdapterTab: onDemand(async () => (await load()).AdapterTab),
  CompareTab: onDemand(async () => (await load()).CompareTab),
  FilesTab: onDemand(async () => (await load()).FilesTab),
  HealthTab: onDemand(async () => (await load()).HealthTab),
  HistoryTab: onDemand(async () => (await load()).HistoryTab),
  Inspector: onDemand(async () => (await load()).Inspector),
  MetadataTab: onDemand(async () => (await load()).MetadataTab),
  ModelTab: onDemand(async () => (await load()).ModelTab),
  RecordsTab: onDemand(async () => (await load()).RecordsTab),
  ReportView: onDemand(async () => (await load()).ReportView),
};

/** Unlike the others, it is not fetched before it is shown. */
export const ProbeTab = onDemand(async () => (await import('../probe/ProbeTab')).ProbeTab);

export function preloadViews(): void {
  for (const view of Object.values(views)) view.preload();
}
