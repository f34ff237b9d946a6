import { parentPort } from 'node:worker_threads';
import { type Order, work } from './passes.js';

parentPort?.on('message', (order: Order) => parentPort?.postMessage(work(order)));
