export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/** `350 ms`, `2.1 s`, `12 min`, `6 h`, `3 d`. */
export function formatDuration(milliseconds: number): string {
  const inUnit = (unit: number, suffix: string): string => {
    const amount = milliseconds / unit;
    return `${amount < 10 ? Number(amount.toFixed(1)) : Math.round(amount)} ${suffix}`;
  };
  if (milliseconds < SECOND) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 2 * MINUTE) return inUnit(SECOND, 's');
  if (milliseconds < 2 * HOUR) return inUnit(MINUTE, 'min');
  return milliseconds < 2 * DAY ? inUnit(HOUR, 'h') : inUnit(DAY, 'd');
}
