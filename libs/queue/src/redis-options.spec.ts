import { expect, it } from 'vitest';
import { UserError } from '#core/errors';
import { redisOptions } from './redis-options.js';

it.each([
  ['redis://cache', { host: 'cache', port: 6379, db: 0, password: '' }],
  ['redis://me:p%40ss@[::1]:7000/3', { host: '::1', port: 7000, db: 3, password: 'p@ss' }],
  ['rediss://me:x@cache/', { username: 'me', db: 0, tls: { servername: 'cache' } }],
])('reads %s', (url, options) => {
  expect(redisOptions(url)).toMatchObject(options);
  expect('tls' in redisOptions(url)).toBe('tls' in options);
});

it.each([
  'cache:6379',
  'http://:secret@cache',
  'redis://:secret@cache/one',
  'redis://:secret%@cache',
  'redis://:secret#1@cache',
  'redis://:secret@cache?tls=true',
])('refuses %s without quoting it', (url) => {
  expect(() => redisOptions(url)).toThrow(UserError);
  expect(() => redisOptions(url)).not.toThrow(/secret/);
});
