import { useEffect, useState } from 'preact/hooks';

/** What `read` returns, read again whenever the window has this event. */
export function useCurrent<T>(event: string, read: () => T): T {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = (): void => setValue(read());
    addEventListener(event, update);
    update();
    return () => removeEventListener(event, update);
  }, []);
  return value;
}
