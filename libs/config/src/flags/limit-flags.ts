export const LIMIT_FLAGS = [
  {
    name: 'max-run-memory',
    description: "memory of all of a run's processes",
    defaultText: '8GiB',
  },
  { name: 'max-run-processes', description: 'processes of a run at one time', defaultText: '512' },
  {
    name: 'max-run-file-size',
    description: 'size of a file that a run writes',
    defaultText: '8GiB',
  },
  { name: 'max-run-disk', description: "disk space of a run's directories", defaultText: '32GiB' },
  {
    name: 'max-run-bundle',
    description: 'files that a plan leaves for its apply',
    defaultText: '8GiB',
  },
  { name: 'max-run-output', description: "output of all of a run's steps", defaultText: '256MiB' },
] as const;
