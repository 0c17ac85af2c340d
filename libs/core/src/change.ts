export type ChangeAction =
  'create' | 'update' | 'delete' | 'replace' | 'read' | 'move' | 'import' | 'forget' | 'unknown';

/** `text` is the value as HCL would show it. */
export type ShownValue =
  { kind: 'known'; text: string } | { kind: 'absent' | 'sensitive' | 'unknown' };
