import { isNativeError } from 'node:util/types';
import { runInNewContext } from 'node:vm';
import { RE2JS } from 're2js';
import type { OutputFilter, PolicyStep, Step } from '#core/workflow';
import type { Redactor } from '#review/redactor';

export const TOO_COSTLY =
  "This step's output is hidden, because its filter_regex took too long. Simplify it, or print less.";

const TIME_LIMIT_MS = 5000;

export function filterOutput(
  step: Step | PolicyStep,
  output: string,
  redactor: Redactor,
  timeout = TIME_LIMIT_MS,
): string {
  const filters = step.kind === 'run' ? step.filters : undefined;
  if (filters === undefined) return output;
  // A secret that a filter had cut in two would no longer be recognised.
  const redacted = redactor.redact(output);
  const work = () => filters.reduce(applyFilter, redacted);
  try {
    // Only for the time limit: a repository can choose both the pattern and the text.
    return String(runInNewContext('work()', { work }, { timeout }));
  } catch (error) {
    // It comes from the other context, and so is no `instanceof Error`.
    if (isNativeError(error) && 'code' in error && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      return TOO_COSTLY;
    throw error;
  }
}

function applyFilter(text: string, filter: OutputFilter): string {
  return filter === 'strip_refreshing' ? afterRefreshing(text) : maskMatches(text, filter.regex);
}

function afterRefreshing(text: string): string {
  const last = text.lastIndexOf('Refreshing state...');
  if (last === -1) return text;
  const lineEnd = text.indexOf('\n', last);
  return lineEnd === -1 ? '' : text.slice(lineEnd + 1);
}

/** Of each match, only the first two groups stay. */
function maskMatches(text: string, regex: string): string {
  const matcher = RE2JS.compile(regex).matcher(text);
  const group = (index: number) => (index <= matcher.groupCount() && matcher.group(index)) || '';
  let masked = '';
  let done = 0;
  while (matcher.find()) {
    masked += `${text.slice(done, matcher.start())}${group(1)}<redacted>${group(2)}`;
    done = matcher.end();
  }
  return masked + text.slice(done);
}
