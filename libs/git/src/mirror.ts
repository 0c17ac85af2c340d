import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { UserError } from '#core/errors';
import type { SourceTree } from '#core/source-tree';
import { Answers } from './answers.js';
import { PACK_OBJECTS } from './checkout.js';
import { diffCommits, type FileChange } from './diff.js';
import { CommitMissingError, fetchObjects, FetchRefusedError, type Remote } from './fetch.js';
import { keep, keepCommits, keepFetched, notPlainlyKept } from './kept-commits.js';
import { findTipBefore, type MergedPull } from './landing.js';
import { commitMerge, findMergeBase, latestDate, mergeTrees } from './merge.js';
import { assertFullShas } from './object-id.js';
import { readTree } from './read-tree.js';
import { isScattered, repack } from './repack.js';
import { Repository } from './repository.js';

export { CommitMissingError, FetchRefusedError, type FileChange, type Remote };

// A plan asks the same of the same commits when it is found, claimed and reviewed.
const trees = new Answers<SourceTree>(4);
const diffs = new Answers<FileChange[]>(32);
const mergeBases = new Answers<string | null>(256);

const REST_AFTER_REPACK_MS = 10 * 60_000;

interface MirrorOptions {
  stallSeconds?: number;
  onRepackFault?: (error: unknown) => void;
}

/**
 * A bare copy of the commits of one repository. It never has a work tree, and takes full commit
 * ids only. `fetch` a commit before using it; any calls may overlap, also from other processes.
 */
export class Mirror {
  private readonly repository: Repository;
  private lastDownload: Promise<unknown> = Promise.resolve();
  private readonly wanted = new Set<string>();
  private repackRestsUntil = 0;

  constructor(
    dir: string,
    private readonly options: MirrorOptions = {},
  ) {
    this.repository = new Repository(resolve(dir));
  }

  /** Asks the remote only for what is missing. Throws `UnavailableError` or `CommitMissingError`. */
  async fetch(remote: Remote, shas: string[]): Promise<void> {
    assertFullShas(...shas);
    const [first] = shas;
    if (first === undefined) return;
    await this.create(first);
    const missing = await notPlainlyKept(this.repository, [...new Set(shas)]);
    if (missing.length === 0) return;
    for (const sha of missing) this.wanted.add(sha);
    // One at a time, so that the pulls of a new repository do not each download all of it.
    const download = this.lastDownload.then(() => this.downloadWithOthers(remote, missing));
    this.lastDownload = download.catch(() => {});
    await download;
  }

  async has(shas: string[]): Promise<boolean> {
    assertFullShas(...shas);
    return this.exists() && (await keepCommits(this.repository, shas)).length === 0;
  }

  /** The same two commits always give the same merge commit. */
  async merge(
    baseSha: string,
    headSha: string,
  ): Promise<{ sha: string } | { conflicts: string[] }> {
    assertFullShas(baseSha, headSha);
    const [merged, date] = await Promise.all([
      mergeTrees(this.repository, baseSha, headSha),
      latestDate(this.repository, [baseSha, headSha]),
    ]).catch(async (error: unknown) => {
      // This says so if the histories are unrelated.
      await this.mergeBase(baseSha, headSha);
      throw error;
    });
    if ('conflicts' in merged) return merged;
    const sha = await commitMerge(this.repository, { tree: merged.tree, baseSha, headSha, date });
    // The review of its plans will ask.
    void mergeBases.of([this.repository.gitDir, baseSha, sha], () => Promise.resolve(baseSha));
    if ((await notPlainlyKept(this.repository, [sha])).length > 0) await keep(this.repository, sha);
    return { sha };
  }

  /** Throws `UserError` if the histories are unrelated. */
  async mergeBase(a: string, b: string): Promise<string> {
    assertFullShas(a, b);
    const base = await mergeBases.of([this.repository.gitDir, a, b], () =>
      findMergeBase(this.repository, a, b),
    );
    if (base !== null) return base;
    throw new UserError(
      `Commits ${a.slice(0, 7)} and ${b.slice(0, 7)} have no history in common. Start the branch from the base branch.`,
    );
  }

  /** A renamed file is one removal and one addition. */
  async diff(fromSha: string, toSha: string): Promise<FileChange[]> {
    assertFullShas(fromSha, toSha);
    return diffs.of([this.repository.gitDir, fromSha, toSha], () =>
      diffCommits(this.repository, fromSha, toSha),
    );
  }

  async tree(sha: string): Promise<SourceTree> {
    assertFullShas(sha);
    return trees.of([this.repository.gitDir, sha], () => readTree(this.repository, sha));
  }

  /** The commits that the head has and the base lacks, parents first. */
  async commitsBetween(baseSha: string, headSha: string): Promise<string[]> {
    assertFullShas(baseSha, headSha);
    const range = `${baseSha}..${headSha}`;
    return this.repository.lines(['rev-list', '--topo-order', '--reverse', range]);
  }

  /** The tip that the base had just before the merge. Null if git cannot tell. */
  async tipBefore(pull: MergedPull): Promise<string | null> {
    assertFullShas(pull.mergedSha, pull.headSha, pull.earlierBaseSha ?? pull.headSha);
    return findTipBefore(this.repository, pull);
  }

  /** The commits from `sha` up to the tip that contain it, parents first. Empty if the tip lacks it. */
  async lineFrom(sha: string, tipSha: string): Promise<string[]> {
    assertFullShas(sha, tipSha);
    if (sha === tipSha) return [sha];
    const options = ['--ancestry-path', '--topo-order', '--reverse'];
    const later = await this.repository.lines(['rev-list', ...options, `${sha}..${tipSha}`]);
    return later.length > 0 ? [sha, ...later] : [];
  }

  /** How many commits its history has, which grows along a branch. */
  async depthOf(sha: string): Promise<number> {
    assertFullShas(sha);
    return Number(await this.repository.text(['rev-list', '--count', sha]));
  }

  /** Whether a push was a clean "update branch", by merge or rebase, with no edit of its own. */
  async onlyBringsInBase(push: {
    previousSha: string;
    pushedSha: string;
    baseSha: string;
  }): Promise<boolean> {
    const { previousSha, pushedSha, baseSha } = push;
    assertFullShas(previousSha, pushedSha, baseSha);
    const broughtIn = await findMergeBase(this.repository, pushedSha, baseSha);
    if (!broughtIn || !(await findMergeBase(this.repository, broughtIn, previousSha))) return false;
    const merged = await mergeTrees(this.repository, broughtIn, previousSha);
    const pushedTree = await this.repository.text(['rev-parse', '--verify', `${pushedSha}^{tree}`]);
    return 'tree' in merged && merged.tree === pushedTree;
  }

  /** A pack of the commit and its files, without history, for `checkoutPack`. */
  exportCommit(sha: string): Readable {
    assertFullShas(sha);
    return this.repository.stream([...PACK_OBJECTS, '--stdout'], {
      input: `--shallow ${sha}\n${sha}\n`,
    });
  }

  /** For `checkoutFrom`. */
  get objectsDir(): string {
    return join(this.repository.gitDir, 'objects');
  }

  /** Brings along what the callers behind this one want, which saves each a trip. */
  private async downloadWithOthers(remote: Remote, shas: string[]): Promise<void> {
    const others = [...this.wanted].filter((sha) => !shas.includes(sha));
    this.wanted.clear();
    await this.download(remote, [...shas, ...others]).catch((error: unknown) => {
      if (others.length === 0 || !(error instanceof CommitMissingError)) throw error;
      return this.download(remote, shas);
    });
  }

  private async download(remote: Remote, shas: string[]): Promise<void> {
    const missing = await keepCommits(this.repository, shas);
    if (missing.length === 0) return;
    await fetchObjects(this.repository, remote, missing, this.options.stallSeconds ?? 60);
    const notCommits = await keepFetched(this.repository, missing);
    if (notCommits.length > 0) throw new CommitMissingError(notCommits);
    if (await isScattered(this.repository)) void this.repackUnlessResting();
  }

  /** Nothing waits for it, and the mirror is whole wherever it stops. */
  private async repackUnlessResting(): Promise<void> {
    if (performance.now() < this.repackRestsUntil) return;
    this.repackRestsUntil = Infinity;
    await repack(this.repository).catch((error: unknown) => this.options.onRepackFault?.(error));
    this.repackRestsUntil = performance.now() + REST_AFTER_REPACK_MS;
  }

  private exists(): boolean {
    return existsSync(join(this.repository.gitDir, 'HEAD'));
  }

  /** Made aside and renamed, so that a mirror that exists is whole. */
  private async create(sha: string): Promise<void> {
    const { gitDir } = this.repository;
    if (this.exists()) return;
    await mkdir(dirname(gitDir), { recursive: true, mode: 0o700 });
    const draft = await mkdtemp(`${gitDir}.partial-`);
    try {
      await Repository.init(draft, sha, ['--bare']);
      await rename(draft, gitDir);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      if (!this.exists()) throw error;
    }
  }
}
