import type { FilePattern } from '#config/file-pattern';
import { MatchBudget } from '#config/glob';
import type { RepoFlags } from '#config/repos/repo-keys';
import { inlineCode } from '#core/comment/inline-code';
import { conventionalDir, triggersPlan } from './discovery.js';
import type { Layout } from './layout.js';
import { versionFileUsers } from './needs/engine-needs.js';
import { append, parentOf, PathSet, ROOT } from './paths.js';
import { DEFAULT_WHEN_MODIFIED, matchFiles } from './when-modified.js';

const changed = (file: string) => `${inlineCode(file)} changed`;

/** For the server's own patterns, whose cost is the operator's choice. */
const matchAll = (patterns: FilePattern[], files: PathSet) =>
  matchFiles(patterns, ROOT, files, new MatchBudget(Infinity));

function setOnce(map: Map<string, string>, key: string, value: string): void {
  if (!map.has(key)) map.set(key, value);
}

/** The symlinks whose content is different now, each with the changed file that makes it so. */
function findChangedLinks({ tree }: Layout, files: PathSet): Map<string, string> {
  const linksTo = new Map<string, string[]>();
  for (const link of tree.links) {
    const { path, links } = tree.resolve(link);
    for (const target of [path, ...links]) if (target !== null) append(linksTo, target, link);
  }
  const causes = new Map<string, string>();
  const pending = Array.from(files, (file) => ({ path: file, cause: file }));
  const seen = new Set<string>();
  for (const { path, cause } of pending) {
    if (seen.has(path)) continue;
    seen.add(path);
    if (path !== ROOT) pending.push({ path: parentOf(path), cause });
    for (const link of linksTo.get(path) ?? []) {
      setOnce(causes, link, cause);
      pending.push({ path: link, cause });
    }
  }
  return causes;
}

/** What a pull's changed files reach. Worked out from the files, so each project is a look-up. */
export class ChangeSet {
  private readonly files: PathSet;
  private readonly linkCauses: Map<string, string>;
  private readonly links: PathSet;
  private readonly listed: Set<string> | undefined;
  /** Reasons by directory that hold whatever `when_modified` says. */
  private readonly indirect = new Map<string, string>();

  constructor(
    private readonly layout: Layout,
    changedFiles: readonly string[],
    followModules: boolean,
    { autoplanFiles, moduleUsers }: RepoFlags,
  ) {
    this.files = new PathSet(changedFiles.toSorted());
    this.listed = autoplanFiles ? matchAll(autoplanFiles, this.files) : undefined;
    this.linkCauses = findChangedLinks(layout, this.files);
    this.links = new PathSet(this.linkCauses.keys());
    for (const link of this.links) {
      setOnce(this.indirect, layout.ownerOf(link), this.linkReason(link));
    }
    for (const [dir, file] of versionFileUsers(layout, this.files)) {
      setOnce(this.indirect, dir, changed(file));
    }
    for (const file of this.files) {
      for (const [dir, how] of layout.modules.units.usersOf(file))
        setOnce(this.indirect, dir, `${changed(file)}, ${how}`);
    }
    if (moduleUsers) {
      const dirs = new Set(Array.from(matchAll(moduleUsers, layout.tree.files), parentOf));
      this.addModuleUsers((dir) => dirs.has(dir));
    } else if (followModules) {
      this.addModuleUsers(() => true);
    }
  }

  /** The directories that may be undeclared projects, each with its reason. */
  candidates(): Map<string, string> {
    const reasons = new Map<string, string>();
    for (const file of this.files) {
      if (!triggersPlan(file, this.listed)) continue;
      const dir = conventionalDir(file, this.layout.modules);
      const throughModule = this.layout.ownerOf(file) === dir ? undefined : this.indirect.get(dir);
      setOnce(reasons, dir, throughModule ?? changed(file));
    }
    for (const [dir, reason] of this.indirect) setOnce(reasons, dir, reason);
    return reasons;
  }

  /** Why a declared project is affected, or null if it is not. */
  reasonFor(dir: string, whenModified: FilePattern[] | null, budget: MatchBudget): string | null {
    const [file] = matchFiles(whenModified ?? DEFAULT_WHEN_MODIFIED, dir, this.files, budget);
    if (file !== undefined) return changed(file);
    // A directory that has become a link is selected, so that it is refused and not passed over.
    const [linkOnTheWay] = this.layout.tree.resolve(dir).links.filter((it) => this.links.has(it));
    const [link = linkOnTheWay] = matchFiles(whenModified ?? [], dir, this.links, budget);
    return link === undefined ? (this.indirect.get(dir) ?? null) : this.linkReason(link);
  }

  private linkReason(link: string): string {
    const cause = this.linkCauses.get(link) ?? link;
    if (cause === link) return changed(link);
    return `${changed(cause)}, which ${inlineCode(link)} links to`;
  }

  private addModuleUsers(follows: (dir: string) => boolean): void {
    const { layout } = this;
    const causes = new Map<string, string>();
    for (const file of this.files) {
      // A module's path may itself be a changed symlink or submodule.
      setOnce(causes, file, file);
      if (triggersPlan(file, this.listed)) setOnce(causes, layout.ownerOf(file), file);
    }
    for (const [link, cause] of this.linkCauses) {
      setOnce(causes, layout.ownerOf(link), cause);
    }
    for (const [path, cause] of causes) {
      for (const caller of layout.modules.callersOf(path)) {
        setOnce(causes, caller, cause);
        if (follows(caller))
          setOnce(this.indirect, caller, `${changed(cause)}, in a module that it uses`);
      }
    }
  }
}
