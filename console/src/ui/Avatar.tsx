import { Asterisk, SquareTerminal } from "lucide-preact";

const COLOR_FORMS = /^(#[\da-f]{3,8}|[a-z]+|(rgb|hsl)a?\([\d\s.,%/deg-]+\))$/i;

/** A stored colour, if it is a plain one: it goes into a style, where `url()` would fetch. */
function safeColor(color = ""): string | undefined {
  return COLOR_FORMS.test(color) && CSS.supports("color", color) ? color : undefined;
}

interface AvatarProps {
  persona?: { name: string; emoji?: string; color?: string; bg_color?: string } | null;
  shell?: boolean;
}

/** A persona's emoji on its colour, or the mark of plain Claude Code or of a shell. */
export function Avatar({ persona, shell }: AvatarProps) {
  const plain = shell ? <SquareTerminal /> : <Asterisk />;
  return (
    <span
      class="avatar"
      style={{ "--tint": safeColor(persona?.color), background: safeColor(persona?.bg_color) }}
      aria-hidden="true"
    >
      {persona && !shell ? persona.emoji || [...persona.name][0] : plain}
    </span>
  );
}
