import { useLayoutEffect, useRef } from "preact/hooks";

/** A ref for an element that the user can close: if it has the focus then, that goes back to where it came from. */
export function useFocusReturn<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    let from = document.activeElement;
    element?.addEventListener("focusin", ({ relatedTarget }) => {
      if (relatedTarget instanceof Element && !element.contains(relatedTarget)) from = relatedTarget;
    });
    return () => {
      if (element?.contains(document.activeElement) && from instanceof HTMLElement) from.focus({ preventScroll: true });
    };
  }, []);
  return ref;
}
