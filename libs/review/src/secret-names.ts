const SECRET_NAME =
  /secret|token|passw|passphrase|credential|private|encryption|conn_?str|connection_string|(?:^|_)(?:key|apikey|auth|pass|pwd|pat|dsn|sig|signature)(?:_|$)/i;
const LABEL_NAME = /(?:^|_)(?:region|location|zone|project|profile|username|user)$|^PGUSER$/i;
const URL_PASSWORD = /\/\/[^\s/:@]*:([^\s/@]+)@/g;

export function looksSecret(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Says who or where, and opens nothing. Plans are full of such values. */
export function looksLikeLabel(name: string): boolean {
  return LABEL_NAME.test(name) && !looksSecret(name);
}

/** What to redact of a variable that nobody has declared a credential. */
export function secretsOfVariable(name: string, value: string): string[] {
  return looksSecret(name) ? [value] : passwordsInUrls(value);
}

export function passwordsInUrls(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap(([, password]) => password ?? []);
}
