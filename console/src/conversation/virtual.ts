import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  type Range,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const USUAL_ROW_PX = 48;
const SPARE_ROWS = 6;
const ROWS_AT_ONCE = 16;

/** Rows come and go in batches, so that most frames of a scroll have nothing to lay out or paint. */
function batches({ startIndex, endIndex, count }: Range): number[] {
  const batchOf = (index: number) => Math.floor(index / ROWS_AT_ONCE) * ROWS_AT_ONCE;
  const first = batchOf(Math.max(startIndex - SPARE_ROWS, 0));
  const end = Math.min(batchOf(endIndex + SPARE_ROWS) + ROWS_AT_ONCE, count);
  return Array.from({ length: end - first }, (_, offset) => first + offset);
}

/** Tells which rows are near the viewport, so that only those need be in the page. */
export function useVirtualRows(
  scroller: RefObject<HTMLElement>,
  count: number,
  rowPx = USUAL_ROW_PX,
) {
  const [, setRenders] = useState(0);
  const options = {
    count,
    rangeExtractor: batches,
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
