import { Raw } from 'typeorm';

/** TypeORM writes `Not(IsNull())` as `NOT(x IS NULL)`, for which SQLite uses no index. */
export const IsSet = () => Raw((column) => `${column} IS NOT NULL`);
