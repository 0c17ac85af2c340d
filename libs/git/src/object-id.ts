/** Also what keeps a branch name, a revision expression or an option away from git. */
export function assertFullShas(...shas: string[]): void {
  for (const sha of shas) {
    if (!/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(sha)) {
      throw new Error(`${JSON.stringify(sha)} is not a full commit id.`);
    }
  }
}

export function objectFormatOf(sha: string): 'sha1' | 'sha256' {
  return sha.length === 64 ? 'sha256' : 'sha1';
}
