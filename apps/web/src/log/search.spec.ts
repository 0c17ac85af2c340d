import { expect, it } from 'vitest';
import { findLines, splitAtMatches } from './search';

it('searches for the text as typed, in any case', () => {
  expect(findLines(['web0', 'a.WEB[0]', 'axweb[0]'], 'a.web[0]')).toEqual([1]);
  expect(findLines(['a'], '')).toEqual([]);
});

it('marks every match and loses nothing of the line', () => {
  expect(splitAtMatches('A(a(', 'a(')).toEqual(['', 'A(', '', 'a(', '']);
});
