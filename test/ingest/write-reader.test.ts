import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Redactor } from '../../src/ingest/audit/redact.js';
import { parseWrite } from '../../src/ingest/intake.js';
import { WritePlanner } from '../../src/ingest/write-planner.js';
import { WriteReader } from '../../src/ingest/write-reader.js';
import { FIGHTS } from '../detect/fights.js';
import { HEALTHY } from '../detect/healthy.js';
import { atLevel, controller, play } from '../support/log.js';
import { deployment } from '../support/objects.js';

const hashKey = Buffer.from('a key for tests');
const text = JSON.stringify;

/** Plans lines together, and gives their writes. */
function pipeline() {
  const [planner, reader, shards] = [new WritePlanner(), new WriteReader({ hashKey }), ['default']];
  return (lines, cluster = 'default') => {
    if (!shards.includes(cluster)) shards.push(cluster);
    let used = 7;
    const places = lines.map((line) => {
      const [start, bytes] = [used, planner.input.write(line, used)];
      const received = /.*"requestReceivedTimestamp":"([^"]*)/s.exec(line)?.[1];
      const heading = { cluster, time: Date.parse(received), bytes };
      used += bytes + 1;
      planner.add(start, bytes, heading.time, shards.indexOf(cluster));
      return { start, heading };
    });
    reader.follow(planner.takePlan(), Buffer.from(planner.input.subarray(0, used)));
    return places.map(({ start, heading }) => ({ heading, write: reader.read(start, heading.bytes, heading) }));
  };
}

/** Reads lines, and checks each write against what parsing gives. The text is compared, so order counts too. */
function checkedReader() {
  const [readAll, redactor] = [pipeline(), new Redactor({ hashKey })];
  return (line, cluster = 'default', undamaged = undefined) => {
    const [{ heading, write }] = readAll([line], cluster);
    const parsed = parseWrite(Buffer.from(line).toString(), heading, redactor);
    // Damage in a part that no write needs goes unnoticed.
    const isUnnoticed = undamaged && parsed === 'malformed' && write !== parsed;
    const [actual, expected] = [text(write), text(isUnnoticed ? { ...undamaged, bytes: heading.bytes } : parsed)];
    if (actual !== expected) expect(actual).toBe(expected);
    return typeof write === 'string' ? undefined : write;
  };
}

const app = deployment('shop/web', { container: { env: [{ name: 'KEY', value: 'secret' }] } });
const managedFields = [{ manager: 'a', operation: 'Update', time: '2026-03-02T09:00:00Z', fieldsV1: { 'f:spec': {} } }];
const [, UPDATE] = play((log) => {
  log.create(controller('a'), app);
  log.update(controller('a'), app, (body) => Object.assign(body.metadata, { generation: 10 }), { managedFields });
});
const withSpec = (spec) => ({ ...UPDATE, responseObject: { ...UPDATE.responseObject, spec } });

it('gives the writes that parsing gives, for every scenario at every level', () => {
  const read = checkedReader();
  for (const events of [...FIGHTS, ...HEALTHY].map((scenario) => play(scenario.play).slice(0, 60))) {
    const all = [...events, ...atLevel('Request', events), ...atLevel('Metadata', events)];
    expect(all.filter((event) => !read(text(event)))).toEqual([]);
  }
});

it('makes a repeat from the earlier write, with its own ID, times and versions', () => {
  const read = checkedReader();
  const [, second, third] = [1, 2, 3].map((n) =>
    read(
      text({ ...UPDATE, auditID: `id-${n}`, stageTimestamp: `2026-03-02T10:00:0${n}.000000Z` })
        .replace(/"resourceVersion":"/g, `$&${n}`)
        .replace('"generation":', `$&${n}`)
        .replace('"time":"2026', `"time":"202${n}`),
    ),
  );
  expect(third.response).toBe(second.response);
  expect([third.auditID, third.basedOn[0], third.version[0]]).toEqual(['id-3', '3', '3']);
});

it('tells an update that stored nothing from a repeat of one that did', () => {
  const read = checkedReader();
  const { resourceVersion } = UPDATE.responseObject.metadata;
  const noOp = { ...UPDATE, objectRef: { ...UPDATE.objectRef, resourceVersion } };
  const writes = [UPDATE, UPDATE, UPDATE, noOp, noOp, noOp].map((event) => read(text(event)));
  expect(writes.map(({ request }) => request !== undefined)).toEqual([false, false, false, true, true, true]);
});

it('shares the parts of bodies that are equal, also once redacted', () => {
  const read = checkedReader();
  const [a, b] = [1, 2].map((replicas) => read(text(withSpec({ ...app.spec, replicas }))).response);
  expect(a.spec.template).toBe(b.spec.template);
});

it('reads any body, whatever it resembles', () => {
  const read = checkedReader();
  const lookalike = fc.constantFrom('"verb":"get"', 'metadata', 'resourceVersion', '__proto__', '\\', '}]', 'é', '');
  const key = fc.oneof(lookalike, fc.string({ unit: 'binary' }));
  const value = fc.letrec((tie) => ({
    any: fc.oneof({ maxDepth: 4 }, key, fc.jsonValue({ maxDepth: 1 }), fc.array(tie('any')), tie('map')),
    map: fc.array(fc.tuple(key, tie('any'))).map(Object.fromEntries),
  })).any;
  const property = fc.property(value, (spec) => {
    expect(read(text(withSpec(spec)))).toBeDefined();
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

it('gives the right write or none for a damaged line, and the right one for the next', () => {
  const read = checkedReader();
  const line = text(withSpec({ ...app.spec, note: 'a "quoted" é', ratio: -1.5e-7, off: null }));
  const insert = fc.constantFrom(...'"\\{}[],:0 \t\0x', '', '\\u00', '\\u0041', ',"objectRef":{}', ',"cluster":"b"');
  const damage = fc.tuple(fc.noBias(fc.nat(line.length)), fc.nat(2), insert);
  const undamaged = read(line);
  let accepted = 0;
  const property = fc.property(damage, ([at, cut, added]) => {
    const damaged = line.slice(0, at) + added + line.slice(at + cut);
    // The third is what would come from a model.
    accepted += [1, 2, 3].filter(() => read(damaged, 'default', undamaged)).length / 3;
    expect(read(line)).toBeDefined();
  });
  fc.assert(property, { endOnFailure: true, seed: 5, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(500);
});

it.each([
  ['nests too deeply', withSpec(JSON.parse(`${'['.repeat(300)}${']'.repeat(300)}`)), false],
  ['is no write', { ...UPDATE, verb: 'get' }, false],
  ['is very long', withSpec('x'.repeat(1 << 20)), true],
  ['took months', { ...UPDATE, stageTimestamp: '2026-06-02T10:00:00.000000Z' }, true],
  ['has another spelling of time', { ...UPDATE, stageTimestamp: '2026-03-02T10:00:00Z' }, true],
])('parses a line that %s', (_, event, isWrite) => {
  const read = checkedReader();
  expect([1, 2, 3].map(() => read(text(event)) !== undefined)).toEqual([isWrite, isWrite, isWrite]);
});

it('reads the managers of an apply that is not known as one beforehand, after a write that needed none', () => {
  const read = checkedReader();
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  const { resourceVersion, ...metadata } = UPDATE.responseObject.metadata;
  const patch = { ...UPDATE, verb: 'patch', responseObject: { ...UPDATE.responseObject, metadata } };
  expect(read(text(patch)).ownership).toBeUndefined();
  expect(read(text({ ...patch, requestObject: { metadata: { annotations } } })).ownership.entries).toHaveLength(1);
});

it('repeats an apply only if its managers have the same times', () => {
  const read = checkedReader();
  const { metadata } = UPDATE.responseObject;
  const apply = (time) => ({
    ...UPDATE,
    verb: 'patch',
    requestURI: `${UPDATE.requestURI}?fieldManager=b&force=true`,
    objectRef: { ...UPDATE.objectRef, resourceVersion: undefined },
    responseObject: {
      ...UPDATE.responseObject,
      metadata: { ...metadata, managedFields: [...managedFields, { manager: 'b', operation: 'Apply', time }] },
    },
  });
  const seconds = [1, 1, 1, 2];
  const [, second, third, fourth] = seconds.map((n) => read(text(apply(`2026-03-02T09:00:0${n}Z`))).ownership);
  expect(third).toBe(second);
  expect(fourth.entries[1].time - third.entries[1].time).toBe(1000);
});

it.each([
  ['says so', { 'mutation.webhook.admission.k8s.io/round_0_index_0': text({ webhook: 'w', mutated: true }) }],
  ['shows only a patch', { 'patch.webhook.admission.k8s.io/0': text({ webhook: 'w', patch: [{ path: '/spec' }] }) }],
])('reads the request of an update that a webhook changed, if the event %s', (_, annotations) => {
  const read = checkedReader();
  for (let i = 0; i < 3; i++) expect(read(text({ ...UPDATE, annotations })).request.spec).toBeDefined();
});

it.each([
  ['an invalid number', '"n":1e'],
  ['an invalid structure', '"n":[1:2]'],
])('is not misled by the parts of a line with %s, within one plan', (_, damage) => {
  const whole = text(withSpec({ first: { n: 1 }, after: { list: ['new', 'parts'] } }));
  const damaged = whole.replace('"n":1', damage);
  const writes = pipeline()([damaged, whole, damaged, damaged, whole]).map(
    ({ write }) => write.response?.spec ?? write,
  );
  const { spec } = JSON.parse(whole).responseObject;
  expect(writes).toEqual(['malformed', spec, 'malformed', 'malformed', spec]);
});

it('reads the request of an update whose response is not the object', () => {
  const { metadata } = UPDATE.responseObject;
  const write = checkedReader()(text({ ...UPDATE, responseObject: { kind: 'PartialObjectMetadata', metadata } }));
  expect(write.request.spec).toBeDefined();
});

it('keeps the same line of two clusters apart', () => {
  const read = checkedReader();
  const clusters = ['a', 'a', 'a', 'b', 'a'];
  expect(clusters.map((cluster) => read(text(UPDATE), cluster).object.cluster)).toEqual(clusters);
});

it('checks both of two bodies with one name', () => {
  const read = checkedReader();
  for (let i = 0; i < 3; i++) read(text(UPDATE));
  expect(read(text(UPDATE).replace('"requestObject":', '$&{"a":nope},$&'))).toBeUndefined();
});

it('stays right when its cache overflows, and when slots are taken over', () => {
  const read = checkedReader();
  for (let i = 0; i < 150; i++) {
    const spec = { filler: String(i % 100).repeat(30_000), items: Array.from({ length: 1000 }, (_, n) => [n * i]) };
    for (const event of [withSpec(spec), UPDATE]) expect(read(text(event))).toBeDefined();
  }
});
