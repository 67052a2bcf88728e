import { LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ButtonHTMLAttributes } from "preact";
import { Link } from "wouter-preact";

interface ButtonProps extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "icon"> {
  variant?: "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({ variant, icon: Icon, busy, children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={`button ${variant ?? ""}`} aria-busy={busy} {...rest}>
      {busy ? <LoaderCircle class="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button class="button quiet icon-only" aria-label={label} title={label} {...rest} />;
}

export function IconLink({
  href,
  icon: Icon,
  label,
}: {
  href: string;
  icon: LucideIcon;
  label: string;
}) {
  return (
    <Link href={href} class="button quiet icon-only" aria-label={label} title={label}>
      <Icon />
    </Link>
  );
}
