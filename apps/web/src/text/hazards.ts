import type { Hazard } from '../api/types';
import type { Status } from './statuses';

export const HAZARD_TITLES: Record<Hazard['rule'], string> = {
  'data-loss': 'Data is lost',
  destroy: 'Resources are destroyed',
  replace: 'Resources are replaced',
  rename: 'A rename destroys and recreates',
  'index-shift': 'Items of a list have shifted',
  'name-collision': 'A replacement collides with its old name',
  'guard-removed': 'A safeguard is removed',
  'open-to-world': 'Something is opened to the world',
  'wider-access': 'Access is widened',
  'reverts-drift': 'A change made elsewhere is undone',
  'runs-code': 'New code runs',
  unmanaged: 'Resources are left running, unmanaged',
  'supply-chain': 'Providers, modules or files need a look',
};

export const SEVERITIES: Record<Hazard['severity'], Status> = {
  warn: { label: 'Warning', tone: 'warn' },
  accept: { label: 'Needs accepting', tone: 'bad' },
  block: { label: 'Blocked', tone: 'bad' },
};
