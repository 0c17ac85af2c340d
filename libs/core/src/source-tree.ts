export interface TreeEntry {
  /** Changes whenever the content does. */
  blobId: string;
  kind: 'file' | 'executable' | 'symlink' | 'submodule';
}

/** The files of one commit, read without checking anything out. */
export interface SourceTree {
  /** By path from the repository root. Directories have no entries of their own. */
  readonly entries: ReadonlyMap<string, TreeEntry>;
  /** The contents of those `paths` that exist; a symlink's content is its target. */
  read(paths: readonly string[]): Promise<Map<string, Buffer>>;
}
