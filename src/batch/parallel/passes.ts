import { type DetectJob, type DetectResult, detect } from './detect.js';
import { type ScanJob, type ScanResult, scan } from './scan.js';

export interface Passes {
  scan: { job: ScanJob; result: ScanResult };
  detect: { job: DetectJob; result: DetectResult };
}

/** What every thread is told. They share `claimed`, the number of tasks that any of them has taken. */
export interface Order<Name extends keyof Passes = keyof Passes> {
  name: Name;
  job: Passes[Name]['job'];
  tasks: number;
  claimed: Int32Array;
}

const PASSES: {
  [Name in keyof Passes]: (job: Passes[Name]['job'], tasks: Iterable<number>) => Passes[Name]['result'] | undefined;
} = { scan, detect };

/** Does tasks until none is left. A thread that gives up, with undefined, stops the others too. */
export function work<Name extends keyof Passes>(
  { name, job, tasks, claimed }: Order<Name>,
  onTask?: (task: number) => void,
): Passes[Name]['result'] | undefined {
  function* claim(): Generator<number> {
    for (let task = Atomics.add(claimed, 0, 1); task < tasks; task = Atomics.add(claimed, 0, 1)) {
      onTask?.(task);
      yield task;
    }
  }
  try {
    return PASSES[name](job, claim());
  } finally {
    Atomics.store(claimed, 0, tasks);
  }
}
