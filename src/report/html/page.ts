import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';
import type { Report } from '../../model/report.js';
import { renderMarkdown } from '../markdown/report.js';
import { readAsset } from './assets.js';
import { pageData } from './page-data.js';

/** The fallback is for reading a little, not for doubling the size of the file. */
const INCIDENTS_IN_FALLBACK = 50;

function hashSource(content: string): string {
  return `'sha256-${createHash('sha256').update(content).digest('base64')}'`;
}

/** One file that needs no other. Its policy allows its own script and style, and no request at all. */
export function renderHtml(report: Report): string {
  const script = readAsset('report.js');
  const style = readAsset('style.css');
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  const fallback = renderMarkdown({ ...report, incidents: report.incidents.slice(0, INCIDENTS_IN_FALLBACK) });
  return `${html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kubeflap report</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(readAsset('icon.svg'))}">
<style>${raw(style)}</style>
</head>
<body>
<div id="app"><div class="fallback">
<p>This viewer blocks scripts, so here is the report as text, up to its ${INCIDENTS_IN_FALLBACK} worst incidents. Save the file and open it in a browser for the rest.</p>
<pre>${fallback}</pre>
</div></div>
<script type="application/json" id="report">${raw(pageData(report))}</script>
<script>${raw(script)}</script>
</body>
</html>`}\n`;
}
