import { expect, it } from 'vitest';
import { ForgeRefusedError } from '#forge/forge';
import { faultForLog } from './fault-for-log.js';

it('points to the doctor only for what it can explain', () => {
  expect(faultForLog(new ForgeRefusedError('no scope', 403))).toMatch(/^no scope.*planlock doctor/);
  expect(faultForLog(new ForgeRefusedError('not found', 404))).toContain('planlock doctor');
  expect(faultForLog(new ForgeRefusedError('too long', 422))).toBe('too long');
  expect(faultForLog(new Error('disk full'))).toBe('disk full');
});
