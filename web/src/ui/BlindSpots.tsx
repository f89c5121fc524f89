import type { BlindSpot } from "../api/types";
import { withReadableTimes } from "../view/time";
import { Filtered } from "./layout";
import { DatasetLink, JobLink } from "./links";
import { Badge } from "./marks";
import { blindSpotLabel } from "./words";

export function BlindSpotKind({ kind }: { kind: string }) {
  return <Badge tone="warn">{blindSpotLabel(kind)}</Badge>;
}

export function BlindSpots({ spots }: { spots: BlindSpot[] }) {
  return (
    <Filtered items={spots} noun="blind spots" textOf={(spot) => `${spot.dataset.name} ${spot.message}`}>
      {(listed) => (
        <ul className="list blind-spots">
          {listed.map((spot) => (
            <li key={JSON.stringify(spot)}>
              <DatasetLink dataset={spot.dataset} whole />
              <BlindSpotKind kind={spot.kind} />
              {spot.job && <JobLink job={spot.job} />}
              <p className="muted">{withReadableTimes(spot.message)}</p>
            </li>
          ))}
        </ul>
      )}
    </Filtered>
  );
}
