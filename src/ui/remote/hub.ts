import { create } from 'zustand';
import type { HubAccess } from '../../core/remote/hub-address';

/** The token lives here alone: never in an address, a report or the browser's storage. */
export const useHub = create<HubAccess>(() => ({
  endpoint: new URLSearchParams(location.search).get('hub') ?? undefined,
}));
