import { folderOf } from '../../core/io/paths';
import { isAccessory, isModelName } from '../../models/file-names';
import { hasNumberedSlots, inModuleOrder, parametersAmong, slotNames } from '../../models/slots';
import type { Found } from './found';
import { Inspection } from './inspection';

/** The parameters are in the same file, or else in the model that lies beside an optimizer's. */
export async function nameSlots(inspection: Inspection, others: Found[]): Promise<void> {
  const { checkpoint, found, origin, entries } = inspection;
  if (!hasNumberedSlots(checkpoint.tensors)) return;
  const beside = others.filter(({ name }) => folderOf(name) === folderOf(found.name) && isModelName(name));
  // A model that does not open says so when it is chosen.
  const model =
    isAccessory(found.name) && beside.length > 0
      ? await Inspection.open(beside[0], origin).catch(() => inspection)
      : inspection;
  const listed = parametersAmong(model.checkpoint.tensors);
  const ordered = model.found.format === found.format ? listed : inModuleOrder(listed, model.folder.config);
  const names = slotNames(checkpoint.tensors, checkpoint.metadata, ordered ?? listed, ordered !== undefined);
  for (const entry of entries) {
    const displayName = names.get(entry.tensor.name);
    if (displayName) entry.tensor = { ...entry.tensor, displayName };
  }
}
