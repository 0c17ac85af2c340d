import { Column, type ColumnOptions } from 'typeorm';

// Only column types that SQLite and PostgreSQL both have.

type Options = Pick<ColumnOptions, 'nullable' | 'primary' | 'select' | 'default'>;

/** PostgreSQL refuses NUL, which can come in a title, a name or a search. */
export const TextColumn = (options: Options = {}) =>
  Column('text', {
    ...options,
    transformer: {
      to: (value: unknown) =>
        typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value,
      from: (value: unknown) => value,
    },
  });

export const IntegerColumn = (options: Options = {}) => Column('integer', options);

export const BooleanColumn = (options: Options = {}) => Column('boolean', options);

/** Also for free text: JSON escapes the NUL that PostgreSQL refuses. */
export const JsonColumn = (options: Options = {}) => Column('simple-json', options);

/** For epoch milliseconds and forge ids. PostgreSQL returns these as strings. */
export const BigIntegerColumn = (options: Options = {}) =>
  Column('bigint', {
    ...options,
    transformer: {
      to: (value: unknown) => value,
      from: (value: string | number | null) => (value === null ? null : Number(value)),
    },
  });
