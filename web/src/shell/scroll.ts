import { type RefObject, useLayoutEffect } from "react";
import { isReturn, onNavigation } from "../view/navigation";
import type { View } from "../view/view";

/** How far each address was scrolled. Browsers restore only the document's position, and here `main` scrolls. */
const positions = new Map<string, number>();

const USER_INPUT = ["wheel", "touchstart", "keydown", "pointerdown"];

/** The content may still be loading, so this keeps trying as it grows, until the user takes over. */
function restore(element: HTMLElement, top: number, signal: AbortSignal) {
  const observer = new MutationObserver(attempt);
  function attempt() {
    element.scrollTop = top;
    if (element.scrollTop >= top - 1) observer.disconnect();
  }
  observer.observe(element, { childList: true, subtree: true });
  for (const type of USER_INPUT) addEventListener(type, () => observer.disconnect(), { signal, passive: true });
  signal.addEventListener("abort", () => observer.disconnect());
  attempt();
}

/** A new page starts at its top, a change of its settings stays in place, and Back returns to where it was. */
export function useScrollPosition(main: RefObject<HTMLElement | null>, view: View) {
  const subject = JSON.stringify([view.page, view.namespace, view.dataset, view.job, view.run]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: runs for each new subject
  useLayoutEffect(() => {
    main.current?.scrollTo(0, 0);
  }, [subject]);

  useLayoutEffect(() => {
    const element = main.current;
    if (!element) return;
    const address = location.href;
    const leaving = new AbortController();
    if (isReturn(view)) restore(element, positions.get(address) ?? 0, leaving.signal);
    const unsubscribe = onNavigation(() => positions.set(address, element.scrollTop));
    return () => {
      unsubscribe();
      leaving.abort();
    };
  }, [main, view]);
}
