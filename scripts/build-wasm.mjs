import { main as compile } from 'assemblyscript/asc';

const { error } = await compile(
  [
    ['src/wasm/index.ts', '--outFile', 'dist/wasm/kernel.wasm'],
    ['-O3', '--enable', 'simd', '--uncheckedBehavior', 'always', '--noAssert', '--use', 'abort='],
    // Nothing is ever freed, and the lowest addresses stay zero, which is how a failed match stays failed.
    ['--runtime', 'stub', '--memoryBase', '1024', '--initialMemory', '1280'],
    // It warns of vectors that any file exports, although none leaves the module.
    ['--disableWarning', '112'],
  ].flat(),
  { stderr: process.stderr },
);
if (error) throw error;
