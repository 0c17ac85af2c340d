import { expect, it } from 'vitest';
import { Redactor } from '#review/redactor';
import { versionProblem } from './conftest.js';
import { customVerdict, resultOf } from './verdict.js';

it.each([
  [0, '', 'passed'],
  [0, '3 tests, 3 passed, 0 failures', 'passed'],
  [0, 'a warning\n\u001B[31mFAIL\u001B[0m - main', 'failed'],
  [1, '12 tests, 10 failures', 'failed'],
  [0, '{"failures": [{}]}', 'failed'],
  [127, 'sh: trivy: not found', 'error'],
  [null, 'FAIL - half of it', 'error'],
])('reads exit code %s with %j as %s', (exitCode, output, outcome) => {
  expect(customVerdict(exitCode, output).outcome).toBe(outcome);
});

it('keeps the worst verdict, and redacts before it cuts', () => {
  const redactor = new Redactor();
  redactor.learn(['the-secret-value']);
  const verdicts = [
    { outcome: 'passed', output: 'x'.repeat(15_988) },
    { outcome: 'failed', output: 'the-secret-value and more' },
  ];

  const { outcome, output, cut } = resultOf('cost', verdicts, redactor);

  expect([outcome, cut]).toEqual(['failed', true]);
  expect(output.slice(15_988)).toBe('\n(redacted) \n... cut to fit.');
});

it('takes only the conftest that is asked for', () => {
  expect(versionProblem('0.62.0', 'Conftest: 0.62.0\nOPA: 1.6.0\n')).toBeNull();
  expect(versionProblem('1.6.0', 'Conftest: dev\nOPA: 1.6.0\n')).toContain('its version as dev');
});
