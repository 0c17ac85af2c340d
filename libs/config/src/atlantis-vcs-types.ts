import type { ForgeSettings } from './settings.js';

/** How Atlantis's API and webhook payloads name a forge. */
export const ATLANTIS_VCS_TYPES: Record<ForgeSettings['kind'], { name: string; code: number }> = {
  github: { name: 'Github', code: 0 },
  gitlab: { name: 'Gitlab', code: 1 },
  gitea: { name: 'Gitea', code: 5 },
};
