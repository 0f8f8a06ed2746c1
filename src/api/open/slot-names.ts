import { folderOf } from '../../core/io/paths';
import type { Checkpoint } from '../../core/model/checkpoint';
import { isAccessory, isModelName } from '../../models/file-names';
import { ModelFolder } from '../../models/folder';
import { hasNumberedSlots, inModuleOrder, parametersAmong, slotNames } from '../../models/slots';
import type { Detected } from './discovery';
import type { FileOrigin } from './origin';

/** Names an optimizer's numbered slots after their parameters, which are in the same file or in the model beside it. */
export async function withSlotNames(
  own: Checkpoint,
  found: Detected,
  others: Detected[],
  origin: FileOrigin,
): Promise<Checkpoint> {
  if (!hasNumberedSlots(own.tensors)) return own;
  const beside = isAccessory(found.name)
    ? others.find(({ name }) => folderOf(name) === folderOf(found.name) && isModelName(name))
    : undefined;
  // A model that does not open says so when it is chosen.
  const model = await beside?.open().catch(() => undefined);
  const listed = parametersAmong((model ?? own).tensors);
  const ordered =
    beside && model && beside.format !== found.format
      ? inModuleOrder(listed, (await ModelFolder.open(beside, origin.fileSet)).config)
      : listed;
  const names = slotNames(own.tensors, own.metadata, ordered ?? listed, ordered !== undefined);
  const tensors = own.tensors.map((tensor) => {
    const displayName = names.get(tensor.name);
    return displayName ? { ...tensor, displayName } : tensor;
  });
  return { ...own, tensors };
}
