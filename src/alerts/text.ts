import { safeText } from '../report/terminal.js';

/** One line of at most `bytes` in UTF-8, and so of at most as many characters however a receiver counts them. */
export function clip(text: string, bytes: number): string {
  const line = safeText(text);
  if (Buffer.byteLength(line) <= bytes) return line;
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(bytes - Buffer.byteLength('…')));
  return `${line.slice(0, read)}…`;
}
