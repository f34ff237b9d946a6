import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Cursor } from '../../src/sources/cursor.js';
import { fileSource } from '../../src/sources/file/source.js';
import { tempDir } from '../support/cli.js';
import { until } from '../support/tail.js';

const lines = (...numbers) => numbers.map((n) => `{"n":${n}}\n`).join('');

/** Follows `audit.log` in a new folder. `start` after `stop` goes on from the saved cursor. */
function follow(content = '') {
  const folder = tempDir();
  const path = (name = 'audit.log') => join(folder, name);
  writeFileSync(path(), content);
  const saved = new Map();
  const seen = { lines: [], skipped: [], warnings: [] };
  let caughtUpAt = 0;
  let stop = async () => {};
  onTestFinished(() => stop());
  const caughtUp = async () => {
    const now = Date.now();
    await until(() => caughtUpAt > now);
    return seen.lines;
  };
  function start(where = 'beginning') {
    const controller = new AbortController();
    const cursor = new Cursor(saved);
    const lane = {
      deliver: (line) => String(line).trim() && seen.lines.push(Number(/\d+/.exec(line))),
      caughtUp(at) {
        caughtUpAt = at;
      },
      isPaused: () => false,
    };
    const log = { info() {}, warn: (text) => seen.warnings.push(text) };
    const feed = {
      cursor,
      log,
      lane: () => lane,
      skip: (reason) => seen.skipped.push(reason),
      working() {},
      async saved() {},
    };
    const done = fileSource(path(), where)(feed, controller.signal);
    stop = async () => {
      controller.abort();
      await done;
      for (const [key, value] of cursor.takeChanges()) saved.set(key, value);
    };
    return caughtUp();
  }
  return { path, seen, start, caughtUp, stop: () => stop(), append: (text, name) => appendFileSync(path(name), text) };
}

test('starts at the end of the last whole line, and waits for half-written ones', async () => {
  const log = follow(`${lines(1)}{"n":`);
  await log.start('end');
  log.append('2');
  expect(await log.caughtUp()).toEqual([]);
  await log.stop();
  log.append('2}\r\n{"n":3}');
  expect(await log.start('end')).toEqual([22, 3]);
  log.append(`\n${lines(4)}`);
  expect(await log.caughtUp()).toEqual([22, 3, 4]);
});

test('skips a line that is too long, and reads on', async () => {
  const log = follow(`${'x'.repeat(17 << 20)}\n${lines(1)}`);
  expect(await log.start()).toEqual([1]);
  expect(log.seen.skipped).toEqual(['too-large']);
});

test('knows gzip by its content, and reads what is appended to it', async () => {
  const log = follow();
  await log.start();
  log.append(gzipSync(lines(1, 2)));
  expect(await log.caughtUp()).toEqual([1, 2]);
  log.append(gzipSync(lines(3)));
  expect(await log.caughtUp()).toEqual([1, 2, 3]);
});

test('keeps to a renamed file until the writer has moved on', async () => {
  const log = follow(lines(1));
  await log.start();
  renameSync(log.path(), log.path('elsewhere'));
  await log.caughtUp();
  writeFileSync(log.path(), '');
  await log.caughtUp();
  log.append(lines(2), 'elsewhere');
  log.append(lines(3));
  expect(await log.caughtUp()).toEqual([1, 2, 3]);
});

// Each follows a read of lines 1 and 2, and an unread line 3.
const ROTATIONS = {
  "the API server's, three times over"({ path }) {
    for (const n of [4, 5, 6]) {
      renameSync(path(), path(`audit-2026-03-02T09-00-0${n}.000.log`));
      writeFileSync(path(), lines(n));
    }
  },
  "logrotate's, with compression"({ path }) {
    writeFileSync(path('audit.log.3.gz'), gzipSync(readFileSync(path())));
    writeFileSync(path('audit.log.2.gz'), gzipSync(lines(4)));
    writeFileSync(path('audit.log.1'), lines(5));
    rmSync(path());
    writeFileSync(path(), lines(6));
  },
  'copy and truncate, grown past the old size'({ path, append }) {
    copyFileSync(path(), path('audit.log.1'));
    truncateSync(path());
    append(lines(4, 5, 6));
  },
  'replacement by a longer copy'({ path }) {
    writeFileSync(path('new'), lines(1, 2, 3, 4, 5, 6));
    renameSync(path('new'), path());
  },
};

describe.each(['running', 'stopped'])('while %s', (state) => {
  test.each(Object.entries(ROTATIONS))('loses and repeats nothing in %s', async (_, rotate) => {
    const log = follow(lines(1, 2));
    await log.start();
    if (state === 'stopped') await log.stop();
    writeFileSync(log.path('audit-2.log'), lines(99));
    log.append(lines(3));
    rotate(log);
    expect(await (state === 'stopped' ? log.start() : log.caughtUp())).toEqual([1, 2, 3, 4, 5, 6]);
    expect(log.seen.warnings).toEqual([]);
  });
});

test('says so when a file was truncated with no copy', async () => {
  const log = follow(lines(1, 2));
  await log.start();
  writeFileSync(log.path(), lines(3));
  expect(await log.caughtUp()).toEqual([1, 2, 3]);
  expect(log.seen.warnings).toEqual([expect.stringContaining('truncated')]);
});

test('finds what was written to an empty file and rotated away while it was stopped', async () => {
  const log = follow();
  await log.start();
  await log.stop();
  log.append(lines(1));
  renameSync(log.path(), log.path('audit.log.1'));
  log.append(lines(2));
  expect(await log.start()).toEqual([1, 2]);
});
