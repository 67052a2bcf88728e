import { useRef, useState } from "preact/hooks";
import { ApiError } from "../api/client";

export interface Action {
  busy: boolean;
  error?: ApiError;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** Tracks a write: one at a time, with its refusal kept for the form to show. */
export function useAction(onError?: (error: ApiError) => void): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError>();
  const running = useRef(false);

  async function run(work: () => Promise<unknown>) {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    setError(undefined);
    try {
      await work();
    } catch (failure) {
      if (!(failure instanceof ApiError)) throw failure;
      setError(failure);
      onError?.(failure);
    } finally {
      running.current = false;
      setBusy(false);
    }
  }

  return { busy, error, run };
}
