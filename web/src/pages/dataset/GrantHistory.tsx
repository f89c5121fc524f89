import type { Grant } from "../../api/types";
import { groupBy } from "../../trace/model";
import { Filtered, Table } from "../../ui/layout";
import { Badge, Time, type Tone } from "../../ui/marks";
import { count } from "../../ui/words";
import { Link, useView } from "../../view/navigation";
import { instant, NOW } from "../../view/time";
import { isAfter } from "../isAfter";

interface Entry {
  time: string;
  role: string;
  kind: keyof typeof TONES;
  details: string[];
}

const TONES = { Granted: "good", Changed: "warn", Revoked: "bad" } satisfies Record<string, Tone>;

function stateOf(grant: Grant, column: string): string {
  if (grant.maskedFields.includes(column)) return "masked";
  return grant.visibleFields.includes(column) ? "visible" : "not granted";
}

function differences(old: Grant, next: Grant): string[] {
  const onlyIn = (a: Grant, b: Grant) => a.capabilities.filter((capability) => !b.capabilities.includes(capability));
  const columns = new Set([old, next].flatMap((grant) => [...grant.visibleFields, ...grant.maskedFields]));
  return [
    ...onlyIn(next, old).map((capability) => `gained ${capability}`),
    ...onlyIn(old, next).map((capability) => `lost ${capability}`),
    ...(old.rowFiltered === next.rowFiltered ? [] : [`row filter ${next.rowFiltered ? "added" : "removed"}`]),
    ...[...columns]
      .filter((column) => stateOf(old, column) !== stateOf(next, column))
      .map((column) => `${column}: ${stateOf(old, column)} → ${stateOf(next, column)}`),
  ];
}

function contents({ capabilities, visibleFields, maskedFields, rowFiltered }: Grant): string[] {
  return [
    capabilities.join(", "),
    visibleFields.length ? count(visibleFields.length, "visible column") : "",
    maskedFields.length ? `masked: ${maskedFields.join(", ")}` : "",
    rowFiltered ? "some rows only" : "",
  ].filter(Boolean);
}

/** Turns the intervals of the grants into the moments at which something happened, newest first. */
function entriesOf(history: Grant[]): Entry[] {
  const entries: Entry[] = [];
  for (const [role, grants] of groupBy(history, (grant) => grant.role)) {
    for (const grant of grants) {
      const old = grants.find((other) => other !== grant && other.until === grant.since);
      const details = old ? differences(old, grant) : contents(grant);
      entries.push({ time: grant.since, role, kind: old ? "Changed" : "Granted", details });
      if (grant.until && !grants.some((other) => other.since === grant.until)) {
        entries.push({ time: grant.until, role, kind: "Revoked", details: [] });
      }
    }
  }
  return entries.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

export function GrantHistory({ history }: { history: Grant[] }) {
  const view = useView();
  return (
    <Filtered items={entriesOf(history)} noun="changes" textOf={(entry) => `${entry.role} ${entry.details}`}>
      {(entries) => (
        <Table label="Grant history" columns={["When (UTC)", "Role", "What", "Details"]}>
          {entries.map(({ time, role, kind, details }) => (
            <tr key={time + kind + role}>
              <td>
                <Link className="link" to={{ ...view, ...NOW, at: time }} title="Show the matrix as it was then">
                  <Time time={time} />
                </Link>
                {isAfter(time, instant(view)) && <small className="below">after the time shown</small>}
              </td>
              <td>{role}</td>
              <td>
                <Badge tone={TONES[kind]}>{kind}</Badge>
              </td>
              <td>{details.join(" · ")}</td>
            </tr>
          ))}
        </Table>
      )}
    </Filtered>
  );
}
