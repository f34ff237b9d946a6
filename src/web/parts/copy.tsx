import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Icon } from './icon.js';

const CONFIRMATION_MILLISECONDS = 2000;

/** `navigator.clipboard` does not exist on a page served over plain HTTP from another machine. */
function copyByCommand(text: string): boolean {
  const supply = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', supply);
  const copied = document.execCommand('copy');
  document.removeEventListener('copy', supply);
  return copied;
}

export function CopyButton({ label, text }: { label: string; text: () => string }): JSX.Element {
  const [result, setResult] = useState<'Copied' | 'Could not copy'>();
  useEffect(() => {
    const timer = result && setTimeout(() => setResult(undefined), CONFIRMATION_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [result]);
  const onClick = async (): Promise<void> => {
    const copied = await navigator.clipboard?.writeText(text()).then(
      () => true,
      () => false,
    );
    setResult(copied || copyByCommand(text()) ? 'Copied' : 'Could not copy');
  };
  return (
    <button type="button" onClick={onClick}>
      <Icon name={result === 'Copied' ? 'check' : 'copy'} />
      <span aria-live="polite">{result ?? label}</span>
    </button>
  );
}

export function CodeBlock({ language, text }: { language: string; text: string }): JSX.Element {
  return (
    <div class="code">
      <div class="code-bar line spread muted">
        {language}
        <CopyButton label="Copy" text={() => text} />
      </div>
      <pre>{text}</pre>
    </div>
  );
}
