// Keys hold slashes, which proxies decode or refuse even when they are escaped.

export const toUrlId = (key: string) => Buffer.from(key).toString('base64url');

export const fromUrlId = (id: string) => Buffer.from(id, 'base64url').toString();
