import { expect, it } from 'vitest';
import { lineKind } from './line-kind';

it.each([
  ['│ Error: Invalid reference', 'error'],
  ['Warning: Deprecated', 'warning'],
  ['      + id = (known after apply)', 'add'],
  ['  ~ resource "a" "b" {', 'change'],
  ['-/+ resource "a" "b" {', 'remove'],
  ['  # a.b must be replaced', 'remove'],
  ['  # a.b will be created', 'heading'],
  ['a.b: Destroying... [id=1]', 'remove'],
  ['a.b: Creation complete after 0s [id=1]', 'success'],
  ['a.b: Still creating... [10s elapsed]', 'quiet'],
  ['- Installing hashicorp/random v3.6.0...', 'plain'],
  ['- naming in ../modules/naming', 'plain'],
  ['      name = "Error: none"', 'plain'],
])('takes %j for %s', (line, kind) => {
  expect(lineKind(line)).toBe(kind);
});
