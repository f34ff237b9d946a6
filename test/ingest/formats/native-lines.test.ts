import fc from 'fast-check';
import { expect, it } from 'vitest';
import { NativeLines } from '../../../src/ingest/formats/native-lines.js';
import { LineKind } from '../../../src/wasm/protocol.js';
import { controller, object, play, START } from '../../support/log.js';

const native = NativeLines.shared();
const [WRITE] = play((log) => log.create(controller('a'), object('v1', 'ConfigMap', 'shop/settings')));
const READ = { ...WRITE, level: 'Metadata', verb: 'get', requestObject: undefined, responseObject: undefined };
const kindOf = (line) => native.recogniseCopyOf(Buffer.from(line));
const text = JSON.stringify;

it.each([
  ['a write', text(WRITE), LineKind.Write],
  ['a write with annotations', text({ ...WRITE, annotations: { a: '"}', b: '' } }), LineKind.Write],
  ['a read', text(READ), LineKind.Passive],
  ['a read before a carriage return', `${text(READ)}\r`, LineKind.Passive],
  ['an early stage of a write', text({ ...WRITE, stage: 'RequestReceived' }), LineKind.Passive],
  ['a write whose address says get', text({ ...WRITE, requestURI: '","verb":"get"' }), LineKind.Write],
  ['a write of a Namespace', text({ ...WRITE, objectRef: { resource: 'namespaces' } }), LineKind.Unknown],
  ['an unknown verb', text({ ...WRITE, verb: 'getaway' }), LineKind.Unknown],
  ['a cut read before a whole one', text(READ).slice(0, 300) + text(READ), LineKind.Unknown],
  ['two lines', `${text(READ)}\n${text(READ)}`, LineKind.Unknown],
  ['nothing', '', LineKind.Unknown],
])('recognises %s', (_, line, kind) => {
  expect(kindOf(line)).toBe(kind);
});

it('recognises no part of a line', () => {
  for (const line of [text(WRITE), text(READ)])
    for (let length = 0; length < line.length; length++) expect(kindOf(line.slice(0, length))).toBe(LineKind.Unknown);
});

it("tells a write's time and namespace", () => {
  kindOf(text(WRITE));
  expect([native.time, native.namespace]).toEqual([START, 'shop']);
  kindOf(text({ ...WRITE, objectRef: { resource: 'nodes', name: 'a' } }));
  expect(native.namespace).toBe('');
});

it('reads the times that exist as Date.parse does, and no others', () => {
  const padded = (min, max, length) => fc.integer({ min, max }).map((number) => String(number).padStart(length, '0'));
  const pairs = [13, 32, 25, 61, 61].map((max) => padded(0, max, 2));
  const parts = fc.tuple(padded(1971, 9999, 4), ...pairs, padded(0, 999_999, 6));
  const property = fc.property(parts, ([year, month, day, hour, minute, second, micro]) => {
    const time = `${year}-${month}-${day}T${hour}:${minute}:${second}.${micro}Z`;
    const exists = new Date(time).toJSON()?.startsWith(time.slice(0, 19)) ?? false;
    const isRecognised = kindOf(text({ ...READ, requestReceivedTimestamp: time })) === LineKind.Passive;
    expect(isRecognised && native.time).toBe(exists && Date.parse(time));
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
});
