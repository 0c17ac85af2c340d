import { z } from 'zod';
import { ForgeRefusedError } from '../forge.js';

/** A project's full path: a user or up to 21 nested groups, then its name. */
export const projectPath = z
  .string()
  .regex(/^\w[\w.-]{0,254}(?:\/(?!\.\.?(?:\/|$))[\w.-]{1,255}){1,21}$/);

export function checkProject(path: string): string {
  if (projectPath.safeParse(path).success) return path;
  throw new ForgeRefusedError(`${JSON.stringify(path)} is not a valid repository name`, 400);
}

export function topGroupOf(path: string): string {
  return checkProject(path).slice(0, path.indexOf('/'));
}
