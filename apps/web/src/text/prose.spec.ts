import { expect, it } from 'vitest';
import { parseProse } from './prose';

it('finds code and bold', () => {
  expect(parseProse('Run `plan` **now**.')).toEqual([
    { kind: 'text', text: 'Run ' },
    { kind: 'code', text: 'plan' },
    { kind: 'text', text: ' ' },
    { kind: 'bold', text: 'now' },
    { kind: 'text', text: '.' },
  ]);
});

it('leaves HTML, links and unpaired marks as text', () => {
  const text = '<img src=x> [a](https://example.test) ** `';
  expect(parseProse(text)).toEqual([{ kind: 'text', text }]);
});

it('reads no markup inside code, which may hold backticks', () => {
  expect(parseProse('`` `a` **b** ``')).toEqual([{ kind: 'code', text: '`a` **b**' }]);
});
