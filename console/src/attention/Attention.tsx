import { useEffect } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { canOperate } from "../bootstrap";
import { alertOnFinishedTurns, alertOnNewCards } from "./alerts";
import { watchOver } from "./presence";

export function sessionIdIn(path: string): number | undefined {
  return Number(/^\/sessions\/(\d+)/.exec(path)?.[1]) || undefined;
}

/** Runs notifications, and mutes them for the session on screen. It draws nothing. */
export function Attention() {
  const [path, navigate] = useLocation();
  const openId = canOperate ? sessionIdIn(path) : undefined;
  useEffect(() => alertOnNewCards((card) => navigate(`/inbox?card=${card.id}`)), []);
  useEffect(() => alertOnFinishedTurns(({ id }) => navigate(`/sessions/${id}`)), []);
  useEffect(() => (openId ? watchOver(openId) : undefined), [openId]);
  return null;
}
