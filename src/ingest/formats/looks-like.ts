const SIGNS: [RegExp, string][] = [
  [/^\s*$/, 'it is empty'],
  [/^[^\n]*(@message|TimeGenerated|AuditId)[^\n{]*\s*$/, 'it has a header but no rows'],
  [/^(\xff\xfe|\xfe\xff|[ -~]\0[ -~\r\n]\0)/, 'it is UTF-16 text, as Windows PowerShell writes it; save it as UTF-8'],
  [/^PK/, 'it is a zip archive or an Excel workbook; unpack it, or export as CSV'],
  [/^(\x28\xb5\x2f\xfd|BZh|\xfd7zXZ)/, 'it is compressed with zstd, bzip2 or xz; unpack it, or pipe it in'],
  [/^PAR1/, 'it is a Parquet file; export as JSON or CSV'],
  [/^SQLite format/, 'it is a SQLite database; `kubeflap incidents list --db` reads those'],
  [/\0/, 'it is binary data'],
  [/^\W*<(!doctype html|html|\?xml)/i, 'it is an HTML or XML page, such as a login or error page'],
  [/An error occurred \(|^ERROR: |^error: /m, 'it is an error message from the command that exported it'],
  [/"CONTROL_MESSAGE"/, "it is CloudWatch's test message for a subscription"],
  [/"status": *"(Running|Scheduled)"\s*}\s*$/, 'it is a Logs Insights query that had not finished'],
  [/^\s*\[\s*\]\s*$|"(events|results|rows|records|items)": *\[\s*\]/, 'it is an export that matched nothing'],
  [/"awslogs"/, "it is a CloudWatch subscription's message from another log"],
  [/\b[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ /, "it is a Kubernetes component's own log, not the audit log"],
  [/@timestamp|@ptr/, 'it looks like query results without audit events in a @message column'],
  [
    /\bAudit ?Id\b|TimeGenerated/,
    'it looks like a Log Analytics export without log_s, or without AuditId, Stage and Verb',
  ],
  [/protoPayload|textPayload|jsonPayload/, 'it holds Cloud Logging entries, but none of the service k8s.io'],
  [/\bkind"?: *"?Policy\b/, 'it is an audit policy, not the log that the policy produces'],
  [/\binvolvedObject\b/, 'it holds Events as `kubectl get events` prints them, which are not audit events'],
  [/^(?!.*auditID).*\bapiVersion"?:/s, 'it looks like Kubernetes manifests; `kubeflap check` reads those'],
  [/ AUDIT: id=/, "it is in the API server's legacy format; set --audit-log-format=json"],
  [/^type=\w+ msg=audit\(/m, 'it is a Linux auditd log'],
  [/^\s*[{[]/, 'it looks like JSON, but holds no whole object with auditID, stage and verb'],
];

/** Whether input from which no event could be read was nevertheless meant to hold some. */
export function mentionsEvents(head: Buffer): boolean {
  return /\b(auditID|insertId)\b/.test(head.toString('latin1'));
}

/** What input without audit events seems to be instead, judged by its start. It quotes nothing from it. */
export function looksLike(head: Buffer): string {
  const text = head.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  return SIGNS.find(([sign]) => sign.test(text))?.[1] ?? 'it is text in no known format';
}
