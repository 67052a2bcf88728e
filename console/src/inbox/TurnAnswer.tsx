import "./turn-answer.css";
import { Markdown } from "../conversation/Markdown";

interface TurnAnswerProps {
  answer: string;
  error: string | null;
  class?: string;
}

/** What a finished turn left: its error and its answer. It scrolls within the room that it is given. */
export function TurnAnswer({ answer, error, class: extra = "" }: TurnAnswerProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class={`turn-answer ${extra}`} tabIndex={0}>
      {error && <p class="turn-error">{error}</p>}
      {answer && <Markdown text={answer} />}
      {!error && !answer && <p class="turn-silence">The turn ended without an answer.</p>}
    </div>
  );
}
