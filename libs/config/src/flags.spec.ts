import { expect, it } from 'vitest';
import { UserError } from '#core/errors';
import { parseFlagArguments, SERVER_FLAGS, STORAGE_FLAGS } from './flags.js';
import { UNIMPLEMENTED_FLAGS } from './flags/unimplemented-flags.js';

const parse = (line, flags = SERVER_FLAGS) => parseFlagArguments(line.split(' '), flags);

it('reads values, switches and repeated lists', () => {
  const line =
    '--port 1 --port=2 --allow-fork-prs --autoplan-modules=false --pass-env A --pass-env=B,C';
  expect(parse(line)).toEqual({
    port: '2',
    'allow-fork-prs': true,
    'autoplan-modules': false,
    'pass-env': 'A,B,C',
  });
});

it('keeps flags that only earn a warning', () => {
  expect(parse('--enable-profiling-api=false --redis-host r --parallel-plan')).toEqual({
    'enable-profiling-api': 'false',
    'redis-host': 'r',
    'parallel-plan': true,
  });
});

it('names every bad flag at once, and shows no value', () => {
  const line =
    '--gh-tokn s3cret --bitbucket-token=s3cret --enable-profiling-api --allow-fork-prs s3cret --port';
  expect(() => parse(line)).toThrow(
    new UserError(
      [
        'command line: `--gh-tokn` is not a known flag. Did you mean `--gh-token`?',
        'command line: `--bitbucket-token` is not supported yet. Planlock works with GitHub, GitLab, Gitea and Forgejo.',
        'command line: `--enable-profiling-api` is not supported yet with this value. Remove it.',
        'command line: Argument 6 belongs to no flag. Write `--flag value` or `--flag=value`, and `--flag=false` for a switch.',
        'command line: `--port` needs a value (port to listen on; 0 picks a free one).',
      ].join('\n'),
    ),
  );
});

it("refuses the server's flags where only storage is opened", () => {
  expect(parse('--data-dir d', STORAGE_FLAGS)).toEqual({ 'data-dir': 'd' });
  expect(() => parse('--redis-host r', STORAGE_FLAGS)).toThrow('not a known flag');
});

it('lists no flag as both implemented and not', () => {
  expect(SERVER_FLAGS.filter((flag) => UNIMPLEMENTED_FLAGS.has(flag.name))).toEqual([]);
});
