import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { IconButton } from "./Button";

const messages = signal<string[]>([]);

/** Reports a failure that belongs to no form. It stays until it is dismissed. */
export function toast(message: string): void {
  messages.value = [...messages.value.filter((shown) => shown !== message), message].slice(-3);
}

export function toastError(error: Error): void {
  toast(error.message);
}

function dismiss(message: string): void {
  messages.value = messages.value.filter((shown) => shown !== message);
}

export function Toasts() {
  return (
    <div class="toasts" aria-live="assertive">
      {messages.value.map((message) => (
        <div class="toast" key={message}>
          <p>{message}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(message)} />
        </div>
      ))}
    </div>
  );
}
