import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useReducer, useRef } from "preact/hooks";
import type { Session } from "../api/types";
import { keptInPlace, sortedAround } from "./order";

const REST_MS = 1500;

function tileAround(element: EventTarget | null): number {
  const tile = element instanceof Element ? element.closest<HTMLElement>("[data-tile]") : null;
  return Number(tile?.dataset.tile);
}

/**
 * The order to draw. Nothing moves while the pointer or the keyboard is busy in `grid`. Once they rest,
 * the other tiles sort themselves around the one under the pointer and the one being typed in.
 */
export function useSteadyOrder(wanted: Session[], grid: RefObject<HTMLElement>): Session[] {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const state = useRef({ order: wanted, isBusy: false }).current;

  useEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    let timer: number | undefined;
    const rest = () => {
      clearTimeout(timer);
      state.isBusy = false;
      redraw();
    };
    const stir = () => {
      state.isBusy = true;
      clearTimeout(timer);
      timer = setTimeout(rest, REST_MS);
    };
    for (const event of ["pointermove", "pointerdown", "touchmove", "wheel", "input", "focusout"]) {
      grid.current?.addEventListener(event, stir, options);
    }
    const leave = (event: PointerEvent) => event.pointerType === "mouse" && rest();
    grid.current?.addEventListener("pointerleave", leave, options);
    return () => {
      listening.abort();
      clearTimeout(timer);
    };
  }, []);

  const focused = document.activeElement;
  // A touch screen leaves `:hover` on whatever was tapped last.
  const hovered =
    matchMedia("(hover: hover)").matches && grid.current?.querySelector(":scope > :hover");
  const typedIn = focused?.matches("input, textarea") && focused;
  const held = [hovered, typedIn].map((element) => tileAround(element || null));
  state.order = state.isBusy
    ? keptInPlace(state.order, wanted)
    : sortedAround(state.order, wanted, held);

  // To put the others in order, Preact may take out and put back a tile, which drops its focus.
  useLayoutEffect(() => {
    const wasDropped = document.activeElement === document.body && grid.current?.contains(focused);
    if (wasDropped && focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  });
  return state.order;
}
