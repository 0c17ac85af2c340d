import { memberOf } from '#core/json';
import type { SourceChanges } from '#core/source-changes';
import type { Found, Rule } from '../rule.js';
import { code } from '../wording.js';

const LOCAL = /^(?:\.{1,2}[/\\]|\/|file:)/;
const REPOSITORY = /^(?:git::|hg::|git@|github\.com\/|bitbucket\.org\/)|\.git(?:$|[/?])/;
const REGISTRY = /^(?:[\w.-]+(?::\d+)?\/)?[\w-]+\/[\w-]+\/[a-z\d]+(?:\/\/|$)/i;
const EXACT_VERSION = /^=?\s*v?\d+(?:\.\d+)*(?:[-+][\w.+-]+)?$/;
/** A commit, or a tag that ends in a version. */
const FIXED_REF = /^[\da-f]{7,64}$|(?:^|[-_/@])v?\d+(?:\.\d+)+(?:[-+][\w.]+)?$/i;
const FIXED_ARCHIVE = /[?&](?:checksum|digest|version)=|[-_/=]v?\d+\.\d+\.\d+(?!\.\d)|[\da-f]{40}/i;
const USER_INFO = /\/\/[^\s/]*@/g;

export const supplyChain: Rule = ({ configuration, source }) => [
  ...(source?.committed ?? []).map(committedFile),
  ...(source?.versions ?? []).map(changedVersion),
  ...[...configuration.moduleCalls].flatMap(([address, call]) => {
    const pin = missingPinOf(call);
    // The source itself is never shown, as it may hold a token.
    const message =
      'The module is not pinned, and no lock file covers modules: other code can arrive without a pull request.';
    return pin ? { address, message, ...pin } : [];
  }),
];

function missingPinOf(call: unknown): Pick<Found, 'attribute' | 'fix'> | null {
  const [source, version] = [memberOf(call, 'source'), memberOf(call, 'version_constraint')];
  if (typeof source !== 'string' || source === '' || LOCAL.test(source)) return null;
  if (REPOSITORY.test(source)) {
    const query = new URLSearchParams(source.split('?')[1]);
    if (FIXED_REF.test(query.get('ref') ?? query.get('rev') ?? '')) return null;
    return { attribute: 'source', fix: 'End `source` in `?ref=` with a commit or a version tag.' };
  }
  if (REGISTRY.test(source)) {
    if (typeof version === 'string' && EXACT_VERSION.test(version.trim())) return null;
    return { attribute: 'version', fix: 'Set `version` to one exact version.' };
  }
  if (FIXED_ARCHIVE.test(source)) return null;
  return { attribute: 'source', fix: 'Point `source` at one version, or add its checksum.' };
}

function changedVersion({ kind, name, before, after }: SourceChanges['versions'][number]): Found {
  const show = (version: string) => code(version.replace(USER_INFO, '//'));
  const change =
    before === null
      ? `is new, at ${show(after)}`
      : `changes from ${show(before)} to ${show(after)}`;
  return {
    address: name,
    attribute: 'version',
    message: `The ${kind} ${change}. Its code runs with the run's credentials, and is not in the pull request.`,
    fix: 'Check who publishes it, and read its changelog.',
  };
}

function committedFile({ path, kind }: SourceChanges['committed'][number]): Found {
  return {
    address: path,
    message: `A ${kind} file is committed. Such files hold secrets in clear text, for everyone who can read the repository.`,
    fix: 'Take it out of the history, add it to `.gitignore`, and change the secrets that it holds.',
  };
}
