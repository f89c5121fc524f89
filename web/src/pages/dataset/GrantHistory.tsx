import { useAnswer } from "../../api/hooks";
import {
  GRANT,
  GRANT_ACCESS,
  type Grant,
  type GrantAccess,
  type Named,
  nameRef,
  type Visibility,
} from "../../api/types";
import { groupBy } from "../../trace/model";
import { Filtered, Section, Table } from "../../ui/layout";
import { Badge, Time, type Tone, VISIBILITY } from "../../ui/marks";
import { Loaded } from "../../ui/states";
import { count } from "../../ui/words";
import { isAfter } from "../../view/instants";
import { Link, useView } from "../../view/navigation";
import { instant, NOW } from "../../view/time";

const QUERY = `query GrantHistory($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) { grantHistory { ${GRANT} ${GRANT_ACCESS} } }
}`;

/** Its `access` is of the columns that the dataset had at the end of the grant. */
type HeldGrant = Grant & GrantAccess;

interface Entry {
  time: string;
  role: string;
  kind: keyof typeof TONES;
  details: string[];
}

const TONES = { Granted: "good", Changed: "warn", Revoked: "bad" } satisfies Record<string, Tone>;

function columnsWith({ access }: HeldGrant, visibility: Visibility): string[] {
  return access.filter((each) => each.visibility === visibility).map(({ field }) => field.name);
}

function word(visibility: Visibility): string {
  return VISIBILITY[visibility].label.toLowerCase();
}

function columnDifferences(old: HeldGrant, next: HeldGrant): string[] {
  const before = new Map(old.access.map(({ field, visibility }) => [field.name, visibility]));
  return next.access.flatMap(({ field: { name }, visibility }) => {
    const was = before.get(name);
    if (was === visibility) return [];
    return was ? `${name}: ${word(was)} → ${word(visibility)}` : `${name} (added then or later): ${word(visibility)}`;
  });
}

function differences(old: HeldGrant, next: HeldGrant): string[] {
  const onlyIn = (a: Grant, b: Grant) => a.capabilities.filter((capability) => !b.capabilities.includes(capability));
  const found = [
    ...onlyIn(next, old).map((capability) => `gained ${capability}`),
    ...onlyIn(old, next).map((capability) => `lost ${capability}`),
    ...(old.rowFiltered === next.rowFiltered ? [] : [`row filter ${next.rowFiltered ? "added" : "removed"}`]),
    ...columnDifferences(old, next),
  ];
  return found.length ? found : ["its tags, with no effect on the columns that remained"];
}

function contents(grant: HeldGrant): string[] {
  const [visible, masked] = [columnsWith(grant, "VISIBLE"), columnsWith(grant, "MASKED")];
  return [
    grant.capabilities.join(", "),
    visible.length ? count(visible.length, "visible column") : "",
    masked.length ? `masked: ${masked.join(", ")}` : "",
    grant.rowFiltered ? "some rows only" : "",
  ].filter(Boolean);
}

/** Turns the intervals of the grants into the moments at which something happened, newest first. */
function entriesOf(history: HeldGrant[]): Entry[] {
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

function Entries({ history }: { history: HeldGrant[] }) {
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

export function GrantHistory({ dataset }: { dataset: Named }) {
  return (
    <Loaded answer={useAnswer<{ dataset: { grantHistory: HeldGrant[] } }>(QUERY, { ...nameRef(dataset) })}>
      {({ dataset: { grantHistory } }) =>
        grantHistory.length > 0 && (
          <Section title="History of its grants" note="Pick a time to see the matrix as it was">
            <Entries history={grantHistory} />
          </Section>
        )
      }
    </Loaded>
  );
}
