import { isTree, memberOf } from '#core/json';
import { Redactor } from '#review/redactor';
import { looksSecret } from '#review/secret-names';
import { leavesOf, sensitiveValuesOfState } from '#review/sensitive-values';
import { listOf } from './state-file.js';

// A state lacks many of its providers' marks, so a value is withheld unless a rule here shows it.

/** They say which object it is, where, and of what size. */
const IDENTIFYING =
  /^(?:id|arn|name|self_link|bucket|region|location|zone|availability_zone|project|namespace|vpc_id|subnet_id|cidr_block|instance_type|instance_class|machine_type|engine|engine_version|filename|\w+_(?:name|arn))$/;
/** The id of these is their result, or a hash from which a short secret can be guessed. */
const OPAQUE_TYPE = /^(?:random|tls|vault|sops|local_sensitive|external|http|template)(?:_|$)/;
const HASH_AS_ID = /^(?:local|archive|cloudinit)_/;
/** One line, too short for a key, and with no room for a URL's password or query. */
const PLAIN_VALUE = /^[\w ./:+-]{0,300}$/;
const TOKEN_LIKE =
  /\b(?:AKIA|ASIA|AIza|eyJ|gh[a-z]_|github_pat_|glpat-|xox[a-z]-|[rs]k[_-]|hv[bs]\.)[\w-]{8}|[A-Za-z\d+]{32}/;

export interface ShownAttribute {
  name: string;
  /** `sensitive`: it is marked or named so. `withheld`: nothing shows that it is harmless. */
  kind: 'shown' | 'sensitive' | 'withheld';
  value: string | null;
}

export interface StateInstance {
  address: string;
  type: string;
  provider: string;
  tainted: boolean;
  deposed: boolean;
  instance: unknown;
}

const textOf = (value: unknown, key: string) => {
  const member = memberOf(value, key);
  return typeof member === 'string' ? member : '';
};

export function instancesOf(state: unknown): StateInstance[] {
  return listOf(state, 'resources').flatMap((resource) => {
    const type = textOf(resource, 'type');
    const mode = textOf(resource, 'mode') === 'data' ? 'data' : '';
    const path = [textOf(resource, 'module'), mode, type, textOf(resource, 'name')];
    return listOf(resource, 'instances').map((instance) => {
      const key = memberOf(instance, 'index_key');
      return {
        address:
          path.filter(Boolean).join('.') + (key === undefined ? '' : `[${JSON.stringify(key)}]`),
        type,
        provider: /\["([^"]*)"\]/.exec(textOf(resource, 'provider'))?.[1] ?? '',
        tainted: textOf(instance, 'status') === 'tainted',
        deposed: textOf(instance, 'deposed') !== '',
        instance,
      };
    });
  });
}

/** Knows what is marked or named as a secret anywhere in the state, wherever else it was copied. */
export function redactorOf(state: unknown): Redactor {
  const redactor = new Redactor();
  redactor.learn(sensitiveValuesOfState(state));
  redactor.learn(underSecretNames(memberOf(state, 'outputs')));
  for (const { type, instance } of instancesOf(state)) {
    const attributes = memberOf(instance, 'attributes');
    redactor.learn(underSecretNames(attributes));
    if (/^random_(?:password|bytes)$/.test(type))
      redactor.learn(['result', 'base64', 'hex'].flatMap((key) => textOf(attributes, key)));
  }
  return redactor;
}

/** Only the top level, whose names come from the provider's schema. Unset attributes are left out. */
export function attributesOf({ type, instance }: StateInstance, redactor: Redactor) {
  const attributes = memberOf(instance, 'attributes');
  const marked = listOf(instance, 'sensitive_attributes').map((path) =>
    memberOf(memberOf(path, 0), 'value'),
  );
  const isOpaque = OPAQUE_TYPE.test(type) || looksSecret(type);
  return Object.entries(isTree(attributes) ? attributes : {})
    .filter(([, value]) => value !== null)
    .map(([name, value]): ShownAttribute => {
      const text = typeof value === 'string' || typeof value === 'boolean' ? String(value) : null;
      const isMarked = marked.includes(name) || marked.includes(undefined);
      if (isMarked || looksSecret(name) || (text !== null && redactor.redact(text) !== text))
        return { name, kind: 'sensitive', value: null };
      const identifies = IDENTIFYING.test(name) && !(name === 'id' && HASH_AS_ID.test(type));
      const isHarmless =
        text !== null && !isOpaque && (typeof value === 'boolean' || (identifies && isPlain(text)));
      return isHarmless
        ? { name, kind: 'shown', value: text }
        : { name, kind: 'withheld', value: null };
    });
}

function isPlain(text: string): boolean {
  return PLAIN_VALUE.test(text) && !TOKEN_LIKE.test(text);
}

function underSecretNames(value: unknown): string[] {
  if (!isTree(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    looksSecret(name) ? leavesOf(inner) : underSecretNames(inner),
  );
}
