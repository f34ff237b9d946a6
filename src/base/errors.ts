/** A mistake the user can correct. The CLI prints its message without a stack trace and exits 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}
