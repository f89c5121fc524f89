import type { BlindSpot } from "../api/types";
import { Filtered } from "./layout";
import { DatasetLink, JobLink } from "./links";
import { Badge } from "./marks";
import { sentenceCase } from "./words";

export function BlindSpots({ spots }: { spots: BlindSpot[] }) {
  return (
    <Filtered items={spots} noun="blind spots" textOf={(spot) => spot.message}>
      {(listed) => (
        <ul className="list blind-spots">
          {listed.map((spot) => (
            <li key={JSON.stringify(spot)}>
              <DatasetLink dataset={spot.dataset} />
              <Badge tone="warn">{sentenceCase(spot.kind).replace("Sql", "SQL")}</Badge>
              {spot.job && <JobLink job={spot.job} />}
              <p className="muted">{spot.message}</p>
            </li>
          ))}
        </ul>
      )}
    </Filtered>
  );
}
