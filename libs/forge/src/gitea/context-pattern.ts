const TOKEN = /\\.|\[!?[^\]]+\]|./gsu;

/**
 * Gitea's globs for required contexts: `*`, `?`, `[a-z]`, `[!a-z]` and `{a,b}`. Unlike in a path
 * glob, `/` and `.` are ordinary characters. A broken pattern matches only itself.
 */
export function matchesPattern(pattern: string, context: string): boolean {
  try {
    return pattern === context || toRegExp(pattern).test(context);
  } catch {
    return false;
  }
}

function toRegExp(pattern: string): RegExp {
  let openBraces = 0;
  const source = pattern.replace(TOKEN, (token) => {
    if (token === '*') return '.*';
    if (token === '?') return '.';
    if (token === '{') {
      openBraces++;
      return '(?:';
    }
    if (token === '}' && openBraces > 0) {
      openBraces--;
      return ')';
    }
    if (token === ',' && openBraces > 0) return '|';
    if (token.startsWith('[') && token.length > 1) return token.replace(/^\[[!^]/, negation);
    return token.replace(/^\\(?=.)/su, '').replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  });
  return new RegExp(`^${source}$`, 'su');
}

function negation(opening: string): string {
  return opening === '[!' ? '[^' : '[\\^';
}
