/** Settings for a throw-away Gitea: loopback only, offline, and as quick as it can be made. */
export function renderAppIni(port: number, pageSize: number): string {
  return `RUN_MODE = prod

[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true

[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000

[security]
INSTALL_LOCK = true
; The default takes 50,000 rounds, for every account made and every sign-in.
PASSWORD_HASH_ALGO = pbkdf2$1$32

[api]
MAX_RESPONSE_ITEMS = ${pageSize}
DEFAULT_PAGING_NUM = ${pageSize}

[service]
DISABLE_REGISTRATION = true

[queue]
; The default queue is polled, which delays a webhook by up to two seconds.
TYPE = channel
BATCH_LENGTH = 1

[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 30

[oauth2]
; Saves generating an RSA key at the first start.
JWT_SIGNING_ALGORITHM = ES256

[indexer]
ISSUE_INDEXER_TYPE = db

[actions]
ENABLED = false

[picture]
DISABLE_GRAVATAR = true

[cron.update_checker]
ENABLED = false

[log]
LEVEL = Warn
logger.router.MODE =
`;
}
