import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const USUAL_ROW_PX = 48;
const SPARE_ROWS = 12;

/** Tells which rows are near the viewport, so that only those need be in the page. */
export function useVirtualRows(
  scroller: RefObject<HTMLElement>,
  count: number,
  rowPx = USUAL_ROW_PX,
) {
  const [, setRenders] = useState(0);
  const options = {
    count,
    overscan: SPARE_ROWS,
    paddingStart: 12,
    paddingEnd: 32,
    estimateSize: () => rowPx,
    getScrollElement: () => scroller.current,
    onChange: () => setRenders((renders) => renders + 1),
    useAnimationFrameWithResizeObserver: true,
    scrollToFn: elementScroll,
    observeElementOffset,
    observeElementRect,
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLElement, HTMLElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}
