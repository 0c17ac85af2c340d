const MIB = 1024 * 1024;

export const SMALL_LIMITS = {
  memory: 160 * MIB,
  processes: 30,
  fileSize: 16 * MIB,
  disk: 40 * MIB,
  bundle: 4 * MIB,
  output: MIB,
};

export const SMALL_LIMIT_FLAGS = {
  'max-run-memory': '160MiB',
  'max-run-processes': '30',
  'max-run-file-size': '16MiB',
  'max-run-disk': '40MiB',
  'max-run-bundle': '4MiB',
  'max-run-output': '1MiB',
};

const fill = (megabytes) => `head -c ${megabytes}000000 /dev/zero`;
const LINGER = 'sleep 40; echo SURVIVED';

export const FORKS = `for i in $(seq 45); do sleep 40 & done; ${LINGER}`;

/** Scripts that pass one small limit each, and are bounded in themselves should no guard work. */
export const RUNAWAYS = {
  memory: {
    // Neither process is over the limit alone.
    script: `for i in 1 2; do (${fill(120)}; sleep 40) | tail >/dev/null & done; ${LINGER}`,
    message: 'used more than 160 MiB of memory, the limit that --max-run-memory sets',
  },
  processes: {
    script: FORKS,
    message: 'had more than 30 processes, the limit that --max-run-processes sets',
  },
  disk: {
    // No directory is over the limit alone, and the owner cannot list one of them.
    script: `mkdir -m 300 ~/closed; for f in /tmp/a /tmp/b /tmp/c ~/closed/a ~/closed/b ~/closed/c; do ${fill(10)} >$f; done; ${LINGER}`,
    message: 'used more than 40 MiB of disk, the limit that --max-run-disk sets',
  },
  file: {
    script: `${fill(30)} >/tmp/large && echo SURVIVED`,
    message: 'made a file larger than 16 MiB, the limit that --max-run-file-size sets',
  },
  bundle: {
    script: `${fill(8)} >generated`,
    message: 'left more than 4 MiB of files for the apply, the limit that --max-run-bundle sets',
  },
  output: {
    script: `yes "$(seq -s ' ' 200)" | head -c 3000000; ${LINGER}`,
    message: 'printed more than 1 MiB, the limit that --max-run-output sets',
  },
};
