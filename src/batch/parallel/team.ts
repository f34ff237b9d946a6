import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { packageFile } from '../../base/package-files.js';
import { type Order, type Passes, work } from './passes.js';

/** This thread and its workers. */
export class Team {
  readonly #workers: Worker[];
  readonly #failure: Promise<never>;

  constructor(threads: number) {
    // Flags such as `--input-type`, which a program that uses the library may run with, would break a worker.
    const start = (): Worker => new Worker(packageFile('dist/batch/parallel/worker.js'), { execArgv: [] });
    this.#workers = Array.from({ length: threads - 1 }, start);
    this.#failure = new Promise((_, reject) => {
      for (const worker of this.#workers) worker.on('error', reject);
    });
    // A worker may fail between passes, when nothing waits for it.
    this.#failure.catch(() => {});
  }

  /** Each thread's result, or undefined if one gave up. `onTask` is told of the tasks that this thread begins. */
  async run<Name extends keyof Passes>(
    name: Name,
    job: Passes[Name]['job'],
    tasks: number,
    onTask?: (task: number) => void,
  ): Promise<Passes[Name]['result'][] | undefined> {
    const order: Order<Name> = { name, job, tasks, claimed: new Int32Array(new SharedArrayBuffer(4)) };
    for (const worker of this.#workers) worker.postMessage(order);
    const own = work(order, onTask);
    const answers = this.#workers.map(async (worker) => (await once(worker, 'message'))[0] as typeof own);
    const results = [own, ...(await Promise.race([Promise.all(answers), this.#failure]))];
    return results.every((result) => result !== undefined) ? results : undefined;
  }

  async dismiss(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }
}
