import type { SourceChanges } from '#core/source-changes';
import type { SourceTree } from '#core/source-tree';
import { isEngineFile } from '../config-file.js';

type Committed = SourceChanges['committed'];
type Kind = Committed[number]['kind'];

/** Any of them may be large. */
const FILES_PER_READ = 16;
const STATE_NAME = /\.tfstate(?:\.\d+)?(?:\.backup)?$/i;
const PLAN_NAME = /(?:^|[/.])tfplan$/i;
const NOT_WORTH_READING =
  /\.(?:tfvars|hcl|tftpl|tpl|md|ya?ml|toml|html?|css|[cm]?[jt]sx?|py|go|rb|rs|java|sh|ps1|sql|rego|png|jpe?g|gif|svg|pdf|t?gz|jar)$/i;

/** Those of `paths` that are state or plan files, by their name or else by what they hold. */
export async function findCommittedFiles(tree: SourceTree, paths: string[]): Promise<Committed> {
  const found: Committed = [];
  const unread: string[] = [];
  for (const path of paths.filter((one) => tree.entries.has(one))) {
    if (STATE_NAME.test(path)) found.push({ path, kind: 'state' });
    else if (PLAN_NAME.test(path)) found.push({ path, kind: 'plan' });
    else if (!isEngineFile(path) && !NOT_WORTH_READING.test(path)) unread.push(path);
  }
  while (unread.length > 0) {
    for (const [path, content] of await tree.read(unread.splice(0, FILES_PER_READ))) {
      const kind = kindOf(content);
      if (kind) found.push({ path, kind });
    }
  }
  return found;
}

function kindOf(content: Buffer): Kind | null {
  // A saved plan is a zip whose first entry is `tfplan`. An entry's name starts at byte 30.
  if (content.toString('latin1', 0, 4) === 'PK\x03\x04') {
    return content.toString('latin1', 30, 36) === 'tfplan' ? 'plan' : null;
  }
  const encoding = content[0] === 0xff && content[1] === 0xfe ? 'utf16le' : 'utf8';
  if (!/^\s*\{/.test(content.toString(encoding, 0, 100))) return null;
  const text = content.toString(encoding);
  if (/"lineage":\s*"/.test(text) && /"serial":\s*\d/.test(text)) return 'state';
  if (!/"terraform_version":\s*"/.test(text) || !/"root_module":\s*\{/.test(text)) return null;
  return /"planned_values":\s*\{/.test(text) ? 'plan' : 'state';
}
