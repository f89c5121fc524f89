/** What a search finds, and how each hit is shown. */

import { Columns3, History, Workflow } from "lucide-react";
import { FIELD_NAME, type FieldName, type Named } from "../api/types";
import { Badge, DatasetIcon, Tile } from "../ui/marks";
import { pageOfJob, pageOfRun, traceOfDataset, traceOfField } from "../view/navigation";
import type { View } from "../view/view";

export const SEARCH = `query Search($text: String!, $first: Int!, $at: DateTime) {
  results: searchResults(text: $text, first: $first) {
    items {
      hit {
        kind: __typename
        ... on Field { ${FIELD_NAME} }
        ... on Dataset { id namespace name type(at: $at) dropped(at: $at) }
        ... on Job { id namespace name }
        ... on Run { runId: id job { namespace name } }
      }
      matches { kind text }
    }
    hasMore
  }
}`;

type Hit =
  | ({ kind: "Field" } & FieldName)
  | ({ kind: "Dataset"; type: string | null; dropped: boolean } & Named)
  | ({ kind: "Job" } & Named)
  | { kind: "Run"; runId: string; job: Named };

export interface Result {
  hit: Hit;
  matches: { kind: string; text: string }[];
}

export interface Answer {
  results: { items: Result[]; hasMore: boolean };
}

export function viewOf(hit: Hit): Partial<View> {
  if (hit.kind === "Field") return traceOfField(hit);
  if (hit.kind === "Run") return pageOfRun({ id: hit.runId, job: hit.job });
  return hit.kind === "Dataset" ? traceOfDataset(hit) : pageOfJob(hit);
}

function linesOf(hit: Hit): [name: string, place: string] {
  if (hit.kind === "Field") return [hit.name, `${hit.dataset.name} · ${hit.dataset.namespace}`];
  if (hit.kind === "Run") return [hit.runId, `${hit.job.name} · ${hit.job.namespace}`];
  return [hit.name, hit.namespace];
}

function Marked({ name, text }: { name: string; text: string }) {
  const words = text.split(/[\s.]+/).filter(Boolean);
  if (!words.length) return name;
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  // Splitting on a captured pattern puts the matches at the odd places.
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts never move
  return name.split(pattern).map((part, place) => (place % 2 ? <mark key={place}>{part}</mark> : part));
}

const ICONS = { Field: Columns3, Job: Workflow, Run: History };

/** The kinds of match that the hit's own two lines do not show. */
const REASONS: Record<string, string> = { ALIAS: "also known as", TAG: "tag", PROPERTY: "property" };

export function HitSummary({ result: { hit, matches }, text }: { result: Result; text: string }) {
  const [name, place] = linesOf(hit);
  const reasons = matches.filter(({ kind }) => kind in REASONS).map((each) => `${REASONS[each.kind]} ${each.text}`);
  return (
    <>
      {hit.kind === "Dataset" ? <DatasetIcon dataset={hit} /> : <Tile icon={ICONS[hit.kind]} />}
      <span className="wrapped-lines">
        <strong>
          <Marked name={name} text={text} />
        </strong>
        <small>
          <Marked name={place} text={text} />
        </small>
        {reasons.length > 0 && (
          <small>
            Matches <Marked name={reasons.join(", ")} text={text} />
          </small>
        )}
      </span>
      {hit.kind === "Dataset" && hit.dropped && <Badge tone="bad">Dropped</Badge>}
      <small>{hit.kind === "Field" ? "Column" : hit.kind}</small>
    </>
  );
}
