import { expect, it } from 'vitest';
import { wordsOfExtraArgs } from './extra-args.js';

const expand = (text) => text.replaceAll('$A', 'x y');

it.each([
  ['-var-file prod.tfvars', ['-var-file', 'prod.tfvars']],
  ['-var-file="my vars.tfvars"', ['-var-file=my vars.tfvars']],
  [`-var 'a=$A' -var "b=$A \\$A"`, ['-var', 'a=$A', '-var', 'b=x y $A']],
  [`'tags={a="b"}'`, ['tags={a="b"}']],
  ['-backend-config=key="$A/state"', ['-backend-config=key=x y/state']],
  ['-target=a.b[\\"c\\"]', ['-target=a.b["c"]']],
  ['-lock=false -var-file=$A', ['-lock=false', '-var-file=x y']],
])('reads %s as a shell did', (item, words) => {
  expect(wordsOfExtraArgs([item], expand)).toEqual(words);
});

it.each([
  '-var=greeting=hello world',
  '-var=command=ls -la',
  '-var=tags={a = "b"}',
  'names=["a", "b"]',
  '-target=a.b["c d"]',
  "-var name=it's",
  '',
])('keeps %j as one argument', (item) => {
  expect(wordsOfExtraArgs([item], expand)).toEqual([item]);
});
