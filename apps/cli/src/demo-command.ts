import { Command } from 'commander';

export function demoCommand(): Command {
  return new Command('demo')
    .description('try Planlock with a throw-away Gitea on this machine')
    .option('--auto', 'play the whole story, check each step, and exit')
    .action(async ({ auto = false }: { auto?: boolean }) => {
      const { runDemo } = await import('./demo/run-demo.js');
      await runDemo({ auto });
    });
}
