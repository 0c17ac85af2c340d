import { matchesWildcard } from './glob.js';

/** Entries match the whole id, whatever its case. One that starts with `!` overrules the others. */
export function isRepoAllowed(allowlist: string[], repoId: string): boolean {
  const matches = (entry: string) => matchesWildcard(entry.toLowerCase(), repoId.toLowerCase());
  return (
    allowlist.some((entry) => !entry.startsWith('!') && matches(entry)) &&
    !allowlist.some((entry) => entry.startsWith('!') && matches(entry.slice(1)))
  );
}

/** Why no repository could ever have this id, as words that follow it in a sentence. */
export function repoIdProblem(id: string): string | null {
  if (id.includes('://')) return 'must not have a scheme; write `host/owner/repo`';
  if (/^[^/\]]*:/.test(id)) return 'must not have a port; write `host/owner/repo`';
  if (/\s/.test(id)) return 'must not contain spaces';
  if (!id.includes('*') && id.split('/').filter(Boolean).length < 3) {
    return 'must be a whole `host/owner/repo`';
  }
  return null;
}

/** For messages: a clone URL pasted as an id may hold a token. */
export function withoutLogin(id: string): string {
  return id.replace(/[^/]*@/, '');
}
