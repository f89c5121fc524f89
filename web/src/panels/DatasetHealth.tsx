import { ChartLine, SearchCheck } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { type Dataset, type Named, nameRef } from "../api/types";
import { healthFlags } from "../canvas/flags";
import type { Health } from "../trace/health";
import { Section } from "../ui/layout";
import { Badge } from "../ui/marks";
import { Loaded } from "../ui/states";
import { Link, pageOfCauses, pageOfRun, pageOfTimeline, useView } from "../view/navigation";
import { instant, withReadableTimes } from "../view/time";

const QUERY = `query DatasetHealth($namespace: String!, $name: String!, $at: DateTime) {
  dataset(namespace: $namespace, name: $name) {
    health(at: $at) {
      lastWriteFailed failingAssertions overdue oddVolume
      changes { id message run { id job { namespace name } } }
    }
  }
}`;

interface Details extends Health {
  changes: { id: string; message: string; run: { id: string; job: Named } | null }[];
}

export function CausesLink({ dataset, field }: { dataset: Named; field?: string }) {
  return (
    <Link className="button" to={pageOfCauses(dataset, field)}>
      <SearchCheck />
      What changed upstream?
    </Link>
  );
}

function Problems({ health }: { health: Details }) {
  const flags = healthFlags(health);
  if (!flags.length) return <p className="muted">No failure, failing test, delay or unusual volume is known.</p>;
  return (
    <>
      <div className="chips">
        {flags.map(({ label, tone, icon }) => (
          <Badge key={label} tone={tone} icon={icon}>
            {label}
          </Badge>
        ))}
      </div>
      <ul className="list">
        {health.changes.map(({ id, message, run }) => (
          <li key={id}>
            <span>{withReadableTimes(message)}</span>
            <span className="spacer" />
            {run && (
              <Link className="link" to={pageOfRun(run)}>
                Open the run
              </Link>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

export function DatasetHealth({ dataset }: { dataset: Dataset }) {
  const variables = { ...nameRef(dataset), at: instant(useView()) };
  const answer = useAnswer<{ dataset: { health: Details } | null }>(QUERY, variables);
  return (
    <Section title="Health">
      <Loaded answer={answer}>{(data) => data.dataset && <Problems health={data.dataset.health} />}</Loaded>
      <div className="actions">
        <CausesLink dataset={dataset} />
        <Link className="button" to={pageOfTimeline(dataset)}>
          <ChartLine />
          Timeline
        </Link>
      </div>
    </Section>
  );
}
