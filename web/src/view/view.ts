/** Everything that decides what is on screen, and its spelling in the query string. */

const PAGES = [
  "home",
  "trace",
  "datasets",
  "dataset",
  "roles",
  "exposures",
  "sources",
  "jobs",
  "job",
  "runs",
  "run",
  "coverage",
  "changes",
  "timeline",
  "causes",
] as const;
export type PageName = (typeof PAGES)[number];
export type Direction = "both" | "upstream" | "downstream";

export const FIRST_LIMIT = 1000;
export const LARGEST_LIMIT = 20_000;

const DEFAULTS = {
  page: "home" as PageName,
  namespace: "",
  dataset: "",
  field: "",
  job: "",
  run: "",
  /** The alias of a source in `namespace`. */
  source: "",
  level: "field" as "field" | "dataset",
  direction: "both" as Direction,
  /** Hops from the start; 0 means all. */
  depth: 2,
  indirect: true,
  /** Whether to cross writes without column lineage, to the columns of the same name. */
  guess: false,
  limit: FIRST_LIMIT,
  /** Time is one of: a preset (`last`), a window (`from`, `to`), an instant (`at`), or none of them for now. */
  last: "",
  from: "",
  to: "",
  at: "",
  /** The instant that the time on screen is compared with. */
  compare: "",
  role: [] as string[],
  /** Cards whose next hop is loaded, as `upstream:ID` or `downstream:ID`. */
  expand: [] as string[],
  /** Groups that show more of their members, once for each time that more was asked for. */
  more: [] as string[],
  /** Members of groups that are drawn in any case. */
  pin: [] as string[],
  /** The id of the exposed column, when the graph shows the path of an exposure. */
  exposed: "",
  /** What the side panel shows, as `kind:ID`. */
  panel: "",
  state: "",
  subject: "",
  /** A group of kinds of change. */
  kind: "",
  /** The text filter of the page's list. */
  q: "",
};

export type View = typeof DEFAULTS;

const CHOICES: Partial<Record<keyof View, readonly string[]>> = {
  page: PAGES,
  level: ["field", "dataset"],
  direction: ["both", "upstream", "downstream"],
  state: ["RUNNING", "COMPLETE", "FAIL", "ABORT"],
};

function readValue(name: keyof View, params: URLSearchParams): unknown {
  const fallback = DEFAULTS[name];
  const text = params.get(name);
  if (Array.isArray(fallback)) return params.getAll(name);
  if (text === null || CHOICES[name]?.includes(text) === false) return fallback;
  if (typeof fallback === "number") return /^\d{1,6}$/.test(text) ? Number(text) : fallback;
  if (typeof fallback === "boolean") return ["true", "false"].includes(text) ? text === "true" : fallback;
  return text;
}

const NAMES = Object.keys(DEFAULTS) as (keyof View)[];

function impliedPage(view: Partial<View>): PageName {
  return view.dataset ? "trace" : "home";
}

export function parseView(search: string): View {
  const params = new URLSearchParams(search);
  const view = Object.fromEntries(NAMES.map((name) => [name, readValue(name, params)])) as View;
  return params.has("page") ? view : { ...view, page: impliedPage(view) };
}

export function viewUrl(view: Partial<View>): string {
  const params = new URLSearchParams();
  const implied = { ...DEFAULTS, page: impliedPage(view) };
  for (const name of NAMES) {
    const value = view[name];
    if (Array.isArray(value)) for (const item of value) params.append(name, item);
    else if (value !== undefined && value !== implied[name]) params.set(name, String(value));
  }
  // Colons and slashes are legal in a query string, and namespaces are easier to read with them.
  const query = params.toString().replaceAll("%3A", ":").replaceAll("%2F", "/");
  return query ? `./?${query}` : "./";
}
