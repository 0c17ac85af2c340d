import { isLoopback, parseAllowedHost, type AllowedHost, type NetworkRule } from '#core/network';
import type { YamlValue } from '../yaml/yaml-value.js';

function readAllowedHost(value: YamlValue): AllowedHost | undefined {
  const allowed = value.parsed(parseAllowedHost);
  if (allowed?.port === null && isLoopback(allowed.host)) {
    value.warn(
      'opens every port of the worker to programs that use the proxy, and none to the engines, ' +
        'which skip it for loopback. Name the port.',
    );
  }
  return allowed;
}

export function readNetwork(value: YamlValue): NetworkRule | undefined {
  if (value.shape === 'absent') return undefined;
  if (value.shape === 'scalar' && value.text() === 'none') return { allow: [] };
  if (value.shape !== 'map') return value.refuse('must be `none` or `{ allow: [HOST, ...] }`');
  const hosts = value.fields(['allow'])('allow').required('allow: ["*.amazonaws.com"]');
  const allow = hosts.list(readAllowedHost);
  return allow && { allow };
}
