/** The database of `incidents`, `tail` and `serve` when `--db` is not given. This module does not load SQLite. */
export const DEFAULT_DATABASE_PATH = 'kubeflap.db';
