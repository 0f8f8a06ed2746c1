// The views that the first listing can do without.
export { AdapterTab } from '../adapter/AdapterTab';
export { CompareTab } from '../compare/CompareTab';
export { FilesTab } from '../files/FilesTab';
export { HealthTab } from '../health/HealthTab';
export { HistoryTab } from '../history/HistoryTab';
export { Inspector } from '../inspector/Inspector';
export { MetadataTab } from '../metadata/MetadataTab';
export { ModelTab } from '../model/ModelTab';
export { RecordsTab } from '../records/RecordsTab';
export { ReportView } from '../report/ReportView';
