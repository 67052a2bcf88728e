import { Database, KeyRound, LockKeyhole, SquareTerminal, Ticket, UserRound } from "lucide-preact";

export const CATEGORIES = {
  login: { name: "Login", icon: UserRound },
  api_key: { name: "API key", icon: KeyRound },
  token: { name: "Token", icon: Ticket },
  database: { name: "Database", icon: Database },
  ssh: { name: "SSH", icon: SquareTerminal },
  other: { name: "Other", icon: LockKeyhole },
};
