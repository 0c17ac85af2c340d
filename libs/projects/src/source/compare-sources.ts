import type { SourceChanges } from '#core/source-changes';
import { isLocalSource } from '../config-file.js';
import type { ProjectSource } from './project-source.js';

type Versions = SourceChanges['versions'];

const ANY_VERSION = 'any version';

/** `base` is null for a project that is new. */
export function compareSources(
  base: ProjectSource | null,
  head: ProjectSource,
): Omit<SourceChanges, 'committed'> {
  const resources = [...(base?.resources.values() ?? [])].map((resource) => ({
    ...resource,
    movedTo: followMoves(resource.address, head.moves, head.resources),
  }));
  const knownCode = new Set(
    resources.flatMap(({ address, movedTo, code = [] }) =>
      code.map(({ digest }) => `${movedTo ?? address} ${digest}`),
    ),
  );
  const newCode = [...head.resources.values()].flatMap(({ address, code = [] }) => {
    const unknown = code.filter(({ digest }) => !knownCode.has(`${address} ${digest}`));
    return [...new Set(unknown.map(({ what }) => what))].map((what) => ({ address, what }));
  });
  return {
    unprotected: resources
      .filter(({ guarded, movedTo }) => guarded && !head.resources.get(movedTo ?? '')?.guarded)
      .map(({ address, movedTo }) => ({ address: movedTo ?? address, stillDeclared: !!movedTo })),
    newCode,
    versions: [...(base ? providerChanges(base, head) : []), ...moduleChanges(base, head)],
  };
}

/** Where what was at `address` is declared now, if anywhere. A module's move takes all in it along. */
function followMoves(
  address: string,
  moves: Map<string, string>,
  declared: Map<string, unknown>,
): string | null {
  let current = address;
  // The engines refuse moves that go round in a circle.
  for (let made = 0; !declared.has(current); made++) {
    const steps = current.split('.');
    const from = steps
      .map((_, cut) => steps.slice(0, steps.length - cut).join('.'))
      .find((start) => moves.has(start));
    if (from === undefined || made > moves.size) return null;
    current = `${moves.get(from)}${current.slice(from.length)}`;
  }
  return current;
}

function providerChanges(base: ProjectSource, head: ProjectSource): Versions {
  const locked = lockChanges(base.locked, head.locked);
  // A lock file names the registry too, and tells more than a constraint does.
  const isTold = (source: string) => locked.some(({ name }) => `/${name}`.endsWith(`/${source}`));
  const usedBefore = [
    ...[...base.providers.values()].map(({ source }) => source),
    ...(base.locked?.keys() ?? []),
  ];
  const required = [...head.providers].flatMap(([key, { source, version }]): Versions => {
    const old = base.providers.get(key);
    const after = version ?? ANY_VERSION;
    if (isTold(source)) return [];
    if (old?.source !== source) {
      const isKnown = usedBefore.some((used) => `/${used}`.endsWith(`/${source}`));
      return isKnown ? [] : [{ kind: 'provider', name: source, before: null, after }];
    }
    const before = old.version ?? ANY_VERSION;
    return before === after ? [] : [{ kind: 'provider', name: source, before, after }];
  });
  return [...locked, ...new Map(required.map((one) => [JSON.stringify(one), one])).values()];
}

/** A first lock file only writes down what was in use, and losing it lets every version float. */
function lockChanges(base: ProjectSource['locked'], head: ProjectSource['locked']): Versions {
  if (base === null) return [];
  const now = head ?? new Map([...base.keys()].map((name) => [name, 'no locked version']));
  return [...now]
    .filter(([name, version]) => base.get(name) !== version)
    .map(([name, after]) => ({ kind: 'provider', name, before: base.get(name) ?? null, after }));
}

function moduleChanges(base: ProjectSource | null, head: ProjectSource): Versions {
  const earlier = new Map(
    [...(base?.modules ?? [])].map(([name, pin]) => [
      followMoves(name, head.moves, head.modules),
      pin,
    ]),
  );
  // A local module's code is in the pull for all to read.
  return [...head.modules]
    .filter(([name, pin]) => !isLocalSource(pin) && earlier.get(name) !== pin)
    .map(([name, pin]) => {
      const before = earlier.get(name);
      return {
        kind: 'module',
        name,
        before: before ? withoutSecrets(before) : null,
        after: withoutSecrets(pin),
      };
    });
}

function withoutSecrets(source: string): string {
  return source
    .replace(/(https?:\/\/)[^\s/]*@/, '$1')
    .replaceAll(/([?&](?!(?:ref|version|depth|tag|digest|archive)=)[^\s&=]+=)[^\s&]*/g, '$1…');
}
