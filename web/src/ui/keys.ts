/** Where a navigation key leads among `count` items, or undefined for any other key. */
export function step(event: KeyboardEvent, index: number, count: number, page = 10): number | undefined {
  const moves: Record<string, number | undefined> = {
    ArrowUp: -1,
    ArrowLeft: -1,
    ArrowDown: 1,
    ArrowRight: 1,
    PageUp: -page,
    PageDown: page,
    Home: -count,
    End: count,
  };
  const move = moves[event.key];
  if (move === undefined || count === 0 || event.altKey || event.ctrlKey || event.metaKey) return undefined;
  event.preventDefault();
  return Math.max(0, Math.min(count - 1, index + move));
}
