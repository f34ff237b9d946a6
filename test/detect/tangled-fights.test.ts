import { describe, expect, test } from 'vitest';
import { detect, verdictOf } from '../support/detect.js';
import { argo, atLevel, builtIn, controller, flux, hpa, kubectl, object, play } from '../support/log.js';
import { annotated, configMap, deployment, labelled, mutatedBy, ownedBy, widget } from '../support/objects.js';
import { adoption, duel, FIGHTS, repeatedResource } from './fights.js';

const admin = kubectl('kubectl-create', 'admin');
const [left, right, third, operator] = ['left', 'right', 'third', 'db-operator'].map((name) => controller(name));
const sets = builtIn('statefulset-controller');
const eventsOf = (scenario, level?) => (level ? atLevel(level, play(scenario)) : play(scenario));
const verdicts = (scenario, level?) => detect(eventsOf(scenario, level)).incidents.map(verdictOf);
const one = (title, scenario, expected, level?) =>
  test(title, () => expect(verdicts(scenario, level)).toMatchObject([expected]));

describe('a fight that is easy to miss or to split', () => {
  one(
    'Flux resets replicas while the autoscaler follows load in between',
    (log) => {
      const app = deployment('shop/web', { replicas: 2 });
      log.every(600, 12, () => {
        log.apply(flux, app);
        for (const replicas of [4, 8, 12, 14, 13, 15, 12]) {
          log.wait(60);
          log.scale(hpa, app, replicas);
        }
      });
    },
    { kind: 'ping-pong', cause: 'autoscaled-replicas' },
  );

  one(
    'a slow fight whose sides are minutes apart on a busy object',
    (log) => {
      const target = configMap('team/settings');
      log.create(admin, target);
      log.every(300, 24, (round) => {
        log.patch(round % 2 ? left : right, target, { data: { mode: round % 2 ? 'a' : 'b' } });
        log.every(30, 7, (i) =>
          log.patch(third, target, {
            data: Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`host-${i}-${n}`, `${round}`])),
          }),
        );
      });
    },
    { kind: 'ping-pong', fields: ['.data.mode'] },
  );

  one(
    'an object that one side removes with deletecollection',
    (log) => {
      const target = configMap('team/extra');
      log.every(60, 12, () => {
        log.create(left, target);
        log.wait(1);
        const event = log.delete(right, target);
        event.verb = 'deletecollection';
        event.objectRef.name = undefined;
      });
    },
    { kind: 'recreate-loop', name: 'extra' },
  );

  one(
    "a fight over a label that the operator copies to the object's child",
    (log) => {
      const owner = widget('team/parent');
      log.create(admin, owner);
      const child = deployment('team/child', { metadata: ownedBy(log.live(owner)) });
      log.create(operator, child);
      log.every(30, 20, (i) => {
        log.patch(i % 2 ? left : right, owner, labelled('team', i % 2 ? 'a' : 'b'));
        log.patch(operator, child, labelled('team', i % 2 ? 'a' : 'b'));
      });
    },
    { kind: 'ping-pong', name: 'parent' },
  );

  one(
    "a fight over a StatefulSet's template, whose pod the operator rolls each time",
    (log) => {
      const set = object('apps/v1', 'StatefulSet', 'db/main', { spec: { replicas: 1 } });
      log.create(operator, set);
      const pod = object('v1', 'Pod', 'db/main-0', { metadata: ownedBy(log.live(set)) });
      log.create(sets, pod);
      log.every(120, 10, () => {
        log.patch(left, set, { spec: { template: annotated('inject', 'yes') } });
        log.wait(30);
        log.patch(operator, set, { spec: { template: annotated('inject', null) } });
        log.delete(operator, pod);
        log.create(sets, pod);
      });
    },
    { kind: 'ping-pong', name: 'main' },
  );

  one(
    'an annotation ending in "sync" that an operator keeps stripping',
    duel({
      seconds: 30,
      rounds: 40,
      first: () => annotated('mirror.example/sync', 'enabled'),
      second: () => annotated('mirror.example/sync', null),
    }),
    { kind: 'ping-pong' },
  );

  one(
    'a duplicate that a dry run shows gone',
    (log) =>
      log.patch(
        argo,
        repeatedResource(log),
        { spec: {} },
        { dryRun: true, admit: (stored) => Object.assign(stored, { status: {} }) },
      ),
    { kind: 'duplicate-resource', status: 'resolved' },
  );
});

describe('the details of a tangled fight', () => {
  const fight = (title) => FIGHTS.find((candidate) => candidate.title === title).play;

  test('one apply that undoes two rivals, each on its own field', () => {
    const found = verdicts((log) => {
      const app = deployment('shop/web', { metadata: { labels: { tier: 'web' } } });
      log.every(180, 12, () => {
        log.apply(argo, app);
        log.wait(1);
        log.patch(right, app, labelled('tier', 'gold'));
        log.wait(10);
        log.scale(hpa, app, 5);
      });
      log.apply(argo, app);
    });
    expect(
      found
        .map(({ cause, fields, managers }) => ({ cause, fields, managers }))
        .sort((a, b) => a.fields[0].localeCompare(b.fields[0])),
    ).toEqual([
      { cause: null, fields: ['.metadata.labels.tier'], managers: ['argocd-controller', 'right'] },
      {
        cause: 'autoscaled-replicas',
        fields: ['.spec.replicas'],
        managers: ['argocd-controller', 'kube-controller-manager'],
      },
    ]);
  });

  one(
    "a webhook that rewrites one side's writes, when the other side writes last",
    (log) => {
      const target = widget('team/w');
      log.create(admin, target);
      log.every(60, 10, () => {
        log.patch(
          left,
          target,
          { spec: { image: 'app:1' } },
          {
            admit: (stored) => Object.assign(stored.spec, { image: 'mirror/app:1' }),
            annotations: mutatedBy('mirror', '/spec/image', 'mirror/app:1'),
          },
        );
        log.patch(right, target, { spec: { image: 'app:1' } });
      });
    },
    { kind: 'ping-pong', cause: 'mutating-webhook' },
  );

  one(
    'a hundred invalid updates and a last one that meets a conflict',
    (log) => {
      const target = widget('team/w');
      log.create(admin, target);
      log.every(1, 101, (i) => log.update(left, target, () => {}, { code: i < 100 ? 422 : 409 }));
    },
    { kind: 'retry-storm', cause: 'rejected' },
  );

  test('a rival that joins later has all its writes counted', () => {
    const events = play((log) => {
      const target = configMap('team/settings');
      log.create(admin, target);
      log.every(20, 80, (i) => {
        log.patch(left, target, { data: { mode: 'a' } });
        log.patch(i < 50 ? right : third, target, { data: { mode: 'b' } });
      });
    });
    const { incidents } = detect(events);
    expect(incidents.reduce((sum, { writes }) => sum + writes, 0)).toBe(160);
  });

  test('three parties without bodies have all their writes counted', () =>
    expect(detect(eventsOf(fight('three parties'), 'Metadata')).incidents).toMatchObject([{ writes: 24 }]));

  one(
    "an owner whose status mirrors its child's fight, without bodies",
    fight("an owner whose status mirrors its child's fight"),
    { kind: 'ping-pong', name: 'child' },
    'Metadata',
  );

  one(
    'leftover fields on an object that goes with its namespace',
    adoption({
      afterwards(log, declared) {
        const event = log.delete(builtIn('namespace-controller'), declared);
        event.verb = 'deletecollection';
        event.objectRef.name = undefined;
      },
    }),
    { kind: 'leftover-fields', status: 'resolved' },
  );
});
