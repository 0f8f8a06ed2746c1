import { adapterOf, alphasIn, type Adapted } from '../../api/lora/adapter';
import type { Catalog } from '../../api/open/catalog';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { baseName } from '../../core/io/paths';
import type { AdapterDescription } from '../../core/model/description';
import { describeAdapter, scaleOf } from '../../models/lora/adapter';
import { isAccessory } from '../../models/file-names';

export interface CheckpointMenu {
  /** What the checkpoint on screen can be given. */
  role: 'base' | 'adapter';
  /** The likely ones among the drop's checkpoints. */
  choices: { choice: number; title: string }[];
  /** `choice` is absent if it came from other files. */
  chosen?: { choice?: number; title: string };
}

export function partnerMenuOf(catalog: Catalog, own: OpenCheckpoint, adapted: Adapted | undefined): CheckpointMenu {
  const role = own.folder.adapterConfig ? 'base' : 'adapter';
  return checkpointMenu(catalog, own, role, adapted?.[role]);
}

export function checkpointMenu(
  catalog: Catalog,
  own: OpenCheckpoint,
  role: CheckpointMenu['role'],
  taken: OpenCheckpoint | undefined,
): CheckpointMenu {
  const { found } = catalog.discovery;
  const choices = found.flatMap(({ name }, choice) => {
    const suits = !isAccessory(name) && baseName(name).startsWith('adapter_') === (role === 'adapter');
    return suits && found[choice] !== own.found ? { choice, title: catalog.titles[choice] } : [];
  });
  const other = taken?.found;
  const chosen = other && (choices.find(({ choice }) => found[choice] === other) ?? { title: other.name });
  return { role, choices, chosen };
}

export interface AdapterRow {
  /** Of the base's tensor. */
  name: string;
  /** All three are absent for a tensor that is replaced. */
  rank?: number;
  alpha?: number;
  scale?: number;
}

export interface AdapterView extends AdapterDescription {
  rows: AdapterRow[];
  /** The most that measuring the changes would fetch from a server. */
  download: number;
}

export async function adapterViewOf(
  checkpoint: OpenCheckpoint,
  base?: OpenCheckpoint,
): Promise<AdapterView | undefined> {
  const adapter = adapterOf(checkpoint);
  if (!adapter) return undefined;
  const alphas = await alphasIn(adapter, checkpoint);
  const rows = new Map<string, AdapterRow>([...adapter.replacements.keys()].map((name) => [name, { name }]));
  for (const update of adapter.updates) {
    const [name, alpha] = [`${update.module}.weight`, alphas.get(update.module)];
    rows.set(name, { name, rank: update.rank, alpha, scale: alpha && scaleOf(adapter, update, alpha) });
  }
  const download = checkpoint.remoteBytes + (base?.remoteBytes ?? 0);
  return { ...describeAdapter(adapter), rows: [...rows.values()], download };
}
