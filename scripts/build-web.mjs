import { join } from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './licences.mjs';

const licences = licencesOf(['preact', 'uplot']);

// The pages use helpers from src/model but none of its schemas, which would bring all of zod along.
const withoutSchemas = {
  name: 'without-schemas',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/incident\.js$/ }, ({ resolveDir }) => ({
      path: join(resolveDir, 'incident.ts'),
      sideEffects: false,
    }));
  },
};

await build({
  entryPoints: {
    report: 'src/web/report.tsx',
    dashboard: 'src/web/dashboard/main.tsx',
    style: 'src/web/styles/index.css',
    icon: 'src/web/icon.svg',
  },
  outdir: 'dist/web',
  bundle: true,
  minify: true,
  target: ['chrome123', 'firefox120', 'safari17.5'],
  loader: { '.svg': 'copy' },
  // The HTML parser turns CRLF into LF, after which an inlined script would no longer match its hash.
  footer: { js: `/*\n${licences.replaceAll('\r', '')}*/` },
  plugins: [withoutSchemas],
  logLevel: 'warning',
});
