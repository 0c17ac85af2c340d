import { query } from './services/postgres.js';

// What the engines' pg backend makes at its first `init`, and a role that can only read it.
const SETUP = `
  CREATE SCHEMA terraform_remote_state;
  CREATE SEQUENCE public.global_states_id_seq AS bigint;
  CREATE TABLE terraform_remote_state.states (
    id bigint NOT NULL DEFAULT nextval('public.global_states_id_seq') PRIMARY KEY,
    name text UNIQUE, data text);
  CREATE ROLE reader LOGIN PASSWORD 'only-reads';
  GRANT USAGE ON SCHEMA terraform_remote_state TO reader;
  GRANT SELECT ON terraform_remote_state.states TO reader;`;

/** Makes a database ready for `backend "pg" {}`, and returns a rule's `credentials` for it. */
export async function preparePgBackend(database: string) {
  await query(database, SETUP);
  const { host, pathname, username, password } = new URL(database);
  const PG_CONN_STR = `postgres://${host}${pathname}?sslmode=disable`;
  const skips = ['SCHEMA', 'TABLE', 'INDEX'].map((what) => [`PG_SKIP_${what}_CREATION`, 'true']);
  const reader = { PGUSER: 'reader', PGPASSWORD: 'only-reads', ...Object.fromEntries(skips) };
  return {
    plan: { env: { PG_CONN_STR, ...reader } },
    apply: { env: { PG_CONN_STR, PGUSER: username, PGPASSWORD: password } },
  };
}

/** The state of each workspace. */
export async function pgStates(database: string) {
  const rows = await query(database, 'SELECT name, data FROM terraform_remote_state.states');
  return Object.fromEntries(rows.map(({ name, data }) => [name, JSON.parse(data)]));
}
