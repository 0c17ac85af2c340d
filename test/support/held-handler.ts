import { onTestFinished } from 'vitest';

/** A queue handler that keeps each id until the test finishes it, or ends. */
export function heldHandler() {
  const started: string[] = [];
  const held: { id: string; finish: () => void }[] = [];
  let isOver = false;
  onTestFinished(() => {
    isOver = true;
    for (const { finish } of held) finish();
  });
  return {
    started,
    handler: (id: string) =>
      new Promise<void>((finish) => {
        started.push(id);
        held.push({ id, finish });
        if (isOver) finish();
      }),
    finish: (id: string) => held.findLast((one) => one.id === id)!.finish(),
  };
}
