// AssemblyScript, which `scripts/build-wasm.mjs` compiles. `formats/line-kernel.ts` loads it.
export { BYTES_BY_NAME, beginDigest, digest, NAMES, TOTALS, WRITES } from './digest';
export { ANSWERS, INPUT } from './input';
export { loggedAt, recognise } from './native-line';
export { endPlan, PLAN, planWrite } from './plan';
export { lookUpRequest } from './request';
