/** `owner/name`, from a repository's id. */
export function repoNameOf(repoId: string): string {
  return repoId.slice(repoId.indexOf('/') + 1);
}

/** With nested groups, the owner is all that comes before the last slash. */
export function ownerAndName(fullName: string): { owner: string; name: string } {
  const slash = fullName.lastIndexOf('/');
  return { owner: fullName.slice(0, Math.max(slash, 0)), name: fullName.slice(slash + 1) };
}
