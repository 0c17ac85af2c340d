import { Table, type TableColumnOptions, type TableIndexOptions } from 'typeorm';

// A short way to write tables that both SQLite and PostgreSQL take. JSON is stored as text.

type Column = Omit<TableColumnOptions, 'name'>;

export const text: Column = { type: 'text' };
export const integer: Column = { type: 'integer' };
export const bigint: Column = { type: 'bigint' };
export const boolean: Column = { type: 'boolean' };
export const serial: Column = {
  type: 'integer',
  isPrimary: true,
  isGenerated: true,
  generationStrategy: 'increment',
};

export const key = (column: Column): Column => ({ ...column, isPrimary: true });
export const optional = (column: Column): Column => ({ ...column, isNullable: true });

export const index = (name: string, ...columnNames: string[]): TableIndexOptions => ({
  name,
  columnNames,
});
export const unique = (name: string, ...columnNames: string[]): TableIndexOptions => ({
  name,
  columnNames,
  isUnique: true,
});

export function table(
  name: string,
  columns: Record<string, Column>,
  ...indices: TableIndexOptions[]
): Table {
  const named = Object.entries(columns).map(([columnName, column]) => ({
    ...column,
    name: columnName,
  }));
  return new Table({ name, columns: named, indices });
}
