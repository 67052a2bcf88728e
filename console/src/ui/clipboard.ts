import { toast } from "./Toasts";

/** Copies text and says whether that worked; a failure is also shown to the user. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast("The browser refused to copy. It allows that only over HTTPS or on localhost.");
    return false;
  }
}
