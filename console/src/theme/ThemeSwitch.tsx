import { Monitor, Moon, Sun } from "lucide-preact";
import { useState } from "preact/hooks";
import { IconButton } from "../ui/Button";
import { chooseTheme, storedTheme } from "./choice";

const CYCLE = {
  system: { icon: Monitor, next: "light" },
  light: { icon: Sun, next: "dark" },
  dark: { icon: Moon, next: "system" },
} as const;

export function ThemeSwitch() {
  const [choice, setChoice] = useState(storedTheme);
  const { icon, next } = CYCLE[choice];

  function advance() {
    chooseTheme(next);
    setChoice(next);
  }

  return <IconButton icon={icon} label={`Theme: ${choice}. Switch to ${next}`} onClick={advance} />;
}
