import type { AnchorHTMLAttributes, MouseEvent } from "react";
import type { FieldName, Named } from "../api/types";
import { createStore, useStore } from "../ui/store";
import { NOW } from "./time";
import { parseView, type View, viewUrl } from "./view";

const current = createStore(parseView(location.search));
let returnedTo: View | undefined;
addEventListener("popstate", () => {
  returnedTo = parseView(location.search);
  current.set(returnedTo);
});

/** Whether Back or Forward led to this view. */
export function isReturn(view: View): boolean {
  return view === returnedTo;
}

export function useView(): View {
  return useStore(current);
}

/** Calls the listener at each change of the view, before the new one is drawn. */
export const onNavigation = current.subscribe;

/** The time setting goes along to every page, unless the destination has one of its own. `...NOW` clears it. */
function timed(view: Partial<View>): Partial<View> {
  const { last, from, to, at } = current.get();
  return Object.keys(NOW).some((name) => name in view) ? view : { last, from, to, at, ...view };
}

/** Goes to a view that has only the given settings, and the time. */
export function go(view: Partial<View>) {
  const url = new URL(viewUrl(timed(view)), location.href);
  if (url.href === location.href) return;
  history.pushState(null, "", url);
  current.set(parseView(location.search));
}

/** Changes some settings of the view on screen. */
export function change(settings: Partial<View>) {
  go({ ...current.get(), ...settings });
}

/** Like `change`, but without a step for Back: for what is typed a letter at a time. */
export function replace(settings: Partial<View>) {
  const url = viewUrl({ ...current.get(), ...settings });
  if (url === viewUrl(current.get())) return;
  history.replaceState(null, "", url);
  current.set(parseView(location.search));
}

/** A trace from somewhere else keeps these settings, and drops those that belonged to the old start. */
function traceSettings(): Partial<View> {
  const { direction, depth, indirect, guess, compare, role } = current.get();
  return { direction, depth, indirect, guess, compare, role };
}

export function traceOfField({ dataset, name }: Pick<FieldName, "dataset" | "name">): Partial<View> {
  return { ...traceSettings(), namespace: dataset.namespace, dataset: dataset.name, field: name };
}

export function traceOfDataset({ namespace, name }: Named): Partial<View> {
  return { ...traceSettings(), namespace, dataset: name };
}

export function pageOfDataset({ namespace, name }: Named): Partial<View> {
  return { page: "dataset", namespace, dataset: name };
}

export function pageOfJob({ namespace, name }: Named): Partial<View> {
  return { page: "job", namespace, job: name };
}

/** The job tells apart runs that share an id. */
export function pageOfRun({ id, job }: { id: string; job: Named }): Partial<View> {
  return { page: "run", run: id, namespace: job.namespace, job: job.name };
}

export function pageOfTimeline({ namespace, name }: Named): Partial<View> {
  return { page: "timeline", namespace, dataset: name };
}

/** "What changed upstream?" of a dataset, or of one of its columns. */
export function pageOfCauses({ namespace, name }: Named, field = ""): Partial<View> {
  return { page: "causes", namespace, dataset: name, field };
}

export function Link({ to, onClick, ...rest }: { to: Partial<View> } & AnchorHTMLAttributes<HTMLAnchorElement>) {
  // The address holds the time setting, so it is drawn again when the view changes.
  useView();
  function follow(event: MouseEvent<HTMLAnchorElement>) {
    onClick?.(event);
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  }
  return <a {...rest} href={viewUrl(timed(to))} onClick={follow} />;
}
