import type { ComponentChildren, TargetedEvent } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Slice } from "../engine/rows.ts";
import { step } from "./keys.ts";
import { useQuery } from "./useQuery.ts";

/** Rows are fetched in whole pages, with one to spare on each side. */
const PAGE = 16;
/** Browsers cut off elements taller than about 17 million pixels. A longer list scrolls faster instead. */
const TALLEST = 15_000_000;

interface Props<T> {
  label: string;
  class: string;
  rowHeight: number;
  /** Fetches rows. Pass another function when they change. */
  fetch: (start: number, end: number) => Promise<Slice<T>>;
  /** The list starts from the top when this changes. */
  subject: string;
  /** Each new object scrolls to its row. */
  target?: { index: number };
  /** How many characters wide a row is, for lists that scroll sideways. */
  width?: (item: T) => number;
  isSelected: (item: T) => boolean;
  /** `"move"` for an arrow key; `"activate"` for a click or Enter. */
  onChoose: (item: T, how: "move" | "activate") => void;
  empty: ComponentChildren;
  children: (item: T) => ComponentChildren;
}

/** A list box that holds only the rows in view. */
export function VirtualList<T>({ rowHeight, fetch, subject, target, ...props }: Props<T>) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const [height, setHeight] = useState(0);
  const [cursor, setCursor] = useState(-1);
  const known = useRef({ total: 0, width: 0 });

  const excess = Math.max(0, known.current.total * rowHeight - TALLEST);
  const speed = 1 + excess / (TALLEST - height);
  const start = Math.max(0, Math.floor((scrollTop * speed) / rowHeight / PAGE) - 1) * PAGE;
  const end = start + (Math.ceil(height / rowHeight / PAGE) + 3) * PAGE;
  const { value, pending } = useQuery(() => fetch(start, end), [fetch, start, end]);
  const { total = 0, start: first = 0, items = [] } = value ?? {};
  known.current = { total, width: Math.max(known.current.width, ...items.map((item) => props.width?.(item) ?? 0)) };

  const scrollTo = (offset: number) => scroller.current?.scrollTo({ top: offset / speed });
  const rowsAbove = (index: number) => index * rowHeight - (scroller.current?.scrollTop ?? 0) * speed;
  const inView = (index: number) => rowsAbove(index) >= 0 && rowsAbove(index + 1) <= height;

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setHeight(contentRect.height));
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, 0);
    known.current.width = 0;
    setCursor(-1);
  }, [subject]);

  // The row may lie beyond the old rows, so this waits for the new ones.
  const reached = useRef<typeof target>(undefined);
  useLayoutEffect(() => {
    if (!target || target === reached.current || pending || height === 0) return;
    reached.current = target;
    if (target.index < 0) return;
    setCursor(target.index);
    if (!inView(target.index)) scrollTo(target.index * rowHeight - height / 3);
  }, [target, pending, height]);

  const onScroll = ({ currentTarget: list }: TargetedEvent<HTMLDivElement>) => {
    list.style.setProperty("--shift", `${-list.scrollLeft}px`);
    // Unless the list scrolls faster than its box, only a change of page needs a redraw.
    setScrollTop(excess ? list.scrollTop : list.scrollTop - (list.scrollTop % (PAGE * rowHeight)));
  };

  const onKeyDown = (event: KeyboardEvent) => {
    // These two scroll sideways.
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") return;
    const activates = event.key === "Enter" || event.key === " ";
    const next = activates ? cursor : step(event, cursor, total, Math.floor(height / rowHeight));
    if (next === undefined || next < 0) return;
    event.preventDefault();
    setCursor(next);
    if (!inView(next)) scrollTo(rowsAbove(next) < 0 ? next * rowHeight : (next + 1) * rowHeight - height);
    const item = items[next - first];
    if (item) props.onChoose(item, activates ? "activate" : "move");
  };

  const isEmpty = value !== undefined && total === 0;
  return (
    <div
      ref={scroller}
      class={`virtual-list ${props.class}`}
      style={{ "--row-height": `${rowHeight}px`, "--characters": known.current.width }}
      role={total > 0 ? "listbox" : "group"}
      aria-label={props.label}
      aria-busy={pending}
      aria-activedescendant={items[cursor - first] ? `${id}-${cursor}` : undefined}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
    >
      {isEmpty && props.empty}
      <div
        class="virtual-extent"
        style={{
          height: `${total * rowHeight - excess}px`,
          paddingTop: `${Math.max(0, first * rowHeight - scrollTop * (speed - 1))}px`,
        }}
      >
        <div class="virtual-rows">
          {items.map((item, offset) => {
            const index = first + offset;
            const choose = () => {
              setCursor(index);
              props.onChoose(item, "activate");
            };
            return (
              <div
                key={index}
                id={`${id}-${index}`}
                class={index === cursor ? "virtual-row cursor" : "virtual-row"}
                role="option"
                aria-selected={props.isSelected(item)}
                aria-posinset={index + 1}
                aria-setsize={total}
                onClick={choose}
              >
                {props.children(item)}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
