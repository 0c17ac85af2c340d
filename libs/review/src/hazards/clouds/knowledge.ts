import type { ResourceChangeJson } from '../../plan-json.js';
import { AWS } from './aws.js';

export function knowledgeOf({ type = '' }: ResourceChangeJson) {
  const name = type.startsWith(AWS.prefix) ? type.slice(AWS.prefix.length) : '';
  const holds = Object.entries(AWS.holders).find(([, types]) => types.includes(name))?.[0];
  return { holds, keptBy: AWS.keptBy };
}
