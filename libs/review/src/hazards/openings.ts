import type { Ingress, Traffic } from './clouds/cloud.js';
import type { Place } from './place.js';

/** Traffic that a rule lets in from anywhere. */
export interface Opening {
  source: Place;
  family: 'IPv4' | 'IPv6' | 'any';
  /** Null while unknown. */
  protocol: string | null;
  ports: { from: number; to: number } | null;
  /** For a message. Null if it is unknown or sensitive. */
  text: string | null;
}

type Flow = Pick<Opening, 'protocol' | 'ports' | 'text'>;

const WORLD = new Map<unknown, Opening['family']>([
  ['0.0.0.0/0', 'IPv4'],
  ['::/0', 'IPv6'],
  ['0::0/0', 'IPv6'],
  ['*', 'any'],
  ['internet', 'any'],
  ['any', 'any'],
]);
const PROTOCOLS = new Map(
  Object.entries({ '-1': 'all', '*': 'all', 1: 'icmp', 6: 'tcp', 17: 'udp', 58: 'icmpv6' }),
);
const ALL_PORTS = { from: 0, to: 65_535 };
const ANY_TRAFFIC: Flow = { protocol: 'all', ports: ALL_PORTS, text: 'traffic' };

export function openingsOf(side: Place, ingress: Ingress): Opening[] {
  return side.all(ingress.rules).flatMap((rule) => {
    if (ingress.unless?.some((test) => rule.passes(test))) return [];
    return ingress.sources
      .flatMap((path) => rule.all(path))
      .flatMap((source) => {
        const family = WORLD.get(textOf(source));
        if (!family) return [];
        return flowsOf(rule, ingress.traffic).map((flow) => ({ source, family, ...flow }));
      });
  });
}

/** What is unknown gets the benefit of the doubt. */
export function covers(old: Opening, { family, protocol, ports }: Opening): boolean {
  return (
    (old.family === 'any' || old.family === family) &&
    (old.protocol === 'all' || protocol === null || old.protocol === protocol) &&
    (!ports || !old.ports || (old.ports.from <= ports.from && ports.to <= old.ports.to))
  );
}

function flowsOf(rule: Place, traffic: Traffic | undefined): Flow[] {
  if (!traffic) return [ANY_TRAFFIC];
  const blocks = rule.all(traffic.blocks ?? '').filter(({ value }) => value);
  if (blocks.length === 0 && traffic.orAll) return [ANY_TRAFFIC];
  return blocks.flatMap((block) => {
    const named = block.at(traffic.protocol);
    const given = textOf(named) || 'all';
    const protocol = named.isUnknown ? null : (PROTOCOLS.get(given) ?? given);
    const { places, ranges } = rangesOf(block, traffic, protocol);
    const isSensitive = [named, ...places].some((place) => place.isSensitive);
    return ranges.map((ports) => ({
      protocol,
      ports,
      text: isSensitive ? null : describe(protocol, ports),
    }));
  });
}

function rangesOf(block: Place, traffic: Traffic, protocol: string | null) {
  const isPair = 'from' in traffic;
  const paths = isPair ? [traffic.from, traffic.to] : traffic.ranges;
  const places = paths.flatMap((path) => block.all(path));
  if (places.some(({ isUnknown }) => isUnknown)) return { places, ranges: [null] };
  const texts = places.map(textOf).filter(Boolean);
  // AWS ignores the ports of a rule for all protocols.
  const given = !isPair ? texts : protocol === 'all' ? [] : [texts.join('-')];
  return { places, ranges: given.length === 0 ? [ALL_PORTS] : given.map(parseRange) };
}

function parseRange(text: string): Opening['ports'] {
  const [, from, to = from] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  if (from !== undefined) return { from: Number(from), to: Number(to) };
  // Kubernetes has ports with names.
  return /^[a-z]/.test(text) ? null : ALL_PORTS;
}

function describe(protocol: string | null, ports: Opening['ports']): string | null {
  if (protocol === null || ports === null) return null;
  if (protocol.startsWith('icmp')) return 'ICMP';
  const kind = ['tcp', 'udp'].includes(protocol) ? `${protocol.toUpperCase()} ` : '';
  if (ports.from <= 1 && ports.to === ALL_PORTS.to) return `every ${kind}port`;
  return ports.from === ports.to
    ? `${kind}port ${ports.from}`
    : `${kind}ports ${ports.from}-${ports.to}`;
}

function textOf({ value }: Place): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).toLowerCase() : '';
}
