import { useCurrent } from '../use-current.js';

const STORAGE_KEY = 'kubeflap-theme';
const CHANGE_EVENT = 'themechange';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

function currentTheme(): string {
  return document.documentElement.dataset.theme ?? (systemIsDark.matches ? 'dark' : 'light');
}

/** A sandboxed viewer denies storage. The choice then lasts as long as the page. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

export function restoreTheme(): void {
  withStorage((storage) => {
    const theme = storage.getItem(STORAGE_KEY);
    if (theme) document.documentElement.dataset.theme = theme;
  });
  systemIsDark.addEventListener('change', () => dispatchEvent(new Event(CHANGE_EVENT)));
}

export function toggleTheme(): void {
  const theme = currentTheme() === 'dark' ? 'light' : 'dark';
  document.documentElement.dataset.theme = theme;
  withStorage((storage) => storage.setItem(STORAGE_KEY, theme));
  dispatchEvent(new Event(CHANGE_EVENT));
}

/** For what is painted on a canvas, which styles do not reach. */
export function useTheme(): string {
  return useCurrent(CHANGE_EVENT, currentTheme);
}
