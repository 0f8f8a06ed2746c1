import type { Destination } from '../../convert/save';
import type { DroppedFile } from '../file-ref';
import { downloadDestination } from './save-download';
import { folderDestination } from './save-folder';
import type { BrowserTarget } from './save-target';

export function browserDestination(target: BrowserTarget): Destination<DroppedFile> {
  return 'folder' in target ? folderDestination(target.folder) : downloadDestination(target.page);
}
