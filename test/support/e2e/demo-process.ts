import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { CATALOG } from '#cli/demo/tools/catalog';
import { ToolCache } from '#cli/demo/tools/tool-cache';
import { scratchDir } from '../scratch-dir.js';
import { tools } from '../tools.js';
import { eventually } from './eventually.js';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

/** Starts the demo in a process group of its own, as a terminal would. */
export function startDemo(args, { env = {}, scripts = {} } = {}) {
  const dir = scratchDir();
  const [bin, temp, cacheDir] = ['bin', 'tmp', 'tools'].map((name) => join(dir, name));
  for (const path of [bin, temp, cacheDir]) mkdirSync(path);
  for (const path of [dir, temp]) chmodSync(path, 0o755);
  const cache = new ToolCache(cacheDir);
  symlinkSync(tools.providerMirror, cache.mirrorPath(CATALOG.providers));
  for (const [name, script] of Object.entries(scripts)) {
    // In the cache as well, since set-up passes over an engine on PATH that is a script.
    for (const file of [join(bin, name), cache.programPath(CATALOG.programs[name])]) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }
  }
  const path = [bin, dirname(process.execPath), tools.path].join(delimiter);
  const child = spawn(process.execPath, ['bin/planlock.js', 'demo', ...args], {
    cwd: ROOT,
    detached: true,
    env: { PATH: path, HOME: dir, TMPDIR: temp, PLANLOCK_TOOLS_DIR: cacheDir, ...env },
  });
  const signalGroup = (signal) => {
    try {
      return process.kill(-Number(child.pid), signal);
    } catch {
      return false;
    }
  };
  onTestFinished(() => void signalGroup('SIGKILL'));

  const demo = {
    output: '',
    path,
    exitCode: once(child, 'close').then(([code]) => code),
    pressCtrlC: () => signalGroup('SIGINT'),
    terminate: () => child.kill('SIGTERM'),
    leftOver: () => ({ files: readdirSync(temp), processes: signalGroup(0) }),
    prints: (pattern) =>
      eventually(
        () => {
          if (child.exitCode !== null) throw new Error(`The demo exited:\n${demo.output}`);
          return pattern.exec(demo.output);
        },
        () => `The demo printed:\n${demo.output}`,
      ),
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => (demo.output += chunk));
  }
  return demo;
}

export const NOTHING = { files: [], processes: false };
