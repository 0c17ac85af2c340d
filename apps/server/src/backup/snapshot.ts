import Sqlite from 'better-sqlite3';

const ALL_PAGES = 0x7fffffff;

/** Copies an SQLite database as it is at one moment, while another process may be writing it. */
export async function snapshot(file: string, copy: string): Promise<void> {
  const connection = new Sqlite(file, { fileMustExist: true });
  try {
    // In several steps, the copy would start over after each write.
    await connection.backup(copy, { progress: () => ALL_PAGES });
  } finally {
    connection.close();
  }
}
