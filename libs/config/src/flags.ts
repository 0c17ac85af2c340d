export { parseFlagArguments } from './flags/flag-arguments.js';
export { type Flag, SERVER_FLAGS, STORAGE_FLAGS, WORKER_FLAGS } from './flags/flag-table.js';
