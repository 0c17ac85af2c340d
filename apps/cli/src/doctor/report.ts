import type { Finding, Outcome } from './finding.js';

const FORMAT_VERSION = 1;
const LABELS: Record<Outcome, string> = {
  ok: 'ok',
  warning: 'warning',
  failure: 'FAILURE',
  unchecked: 'could not check',
};
const LABEL_WIDTH = 17;
const CHECK_WIDTH = 14;

export function hasFailure(findings: Finding[]): boolean {
  return findings.some(({ outcome }) => outcome === 'failure');
}

function summarise(findings: Finding[]): Record<Outcome, number> {
  const count = (wanted: Outcome) => findings.filter(({ outcome }) => outcome === wanted).length;
  return {
    ok: count('ok'),
    warning: count('warning'),
    failure: count('failure'),
    unchecked: count('unchecked'),
  };
}

function linesOf({ outcome, check, message, remedy }: Finding): string {
  const text = remedy === null ? message : `${message}\nFix: ${remedy}`;
  const start = `  ${LABELS[outcome].padEnd(LABEL_WIDTH)}${check.padEnd(CHECK_WIDTH)}`;
  // A forge's words must not steer the terminal.
  const plain = text.replace(/[^\P{Cc}\n]/gu, ' ');
  return start + plain.replaceAll('\n', `\n${' '.repeat(start.length)}`);
}

export function formatReport(findings: Finding[], format: 'text' | 'json'): string {
  const summary = summarise(findings);
  if (format === 'json') {
    return `${JSON.stringify({ version: FORMAT_VERSION, summary, findings }, null, 2)}\n`;
  }
  const sections = [...new Set(findings.map(({ subject }) => subject))].map((subject) =>
    [subject ?? 'Server', ...findings.filter((one) => one.subject === subject).map(linesOf)].join(
      '\n',
    ),
  );
  const total = `Failures: ${summary.failure}. Warnings: ${summary.warning}. Could not check: ${summary.unchecked}. Ok: ${summary.ok}.`;
  return `${[...sections, total].join('\n\n')}\n`;
}
