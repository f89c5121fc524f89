import { Code } from "../../ui/Code";
import { JobLink, Name } from "../../ui/links";
import { Time } from "../../ui/marks";
import { isAfter } from "../../view/instants";
import { Link, pageOfRun, pageOfTimeline, useView } from "../../view/navigation";
import { instant, withReadableTimes } from "../../view/time";
import type { Change } from "./change";

export function Where({ change: { dataset, field, job } }: { change: Change }) {
  if (!dataset) return job && <JobLink job={job} whole />;
  return (
    <Link to={pageOfTimeline(dataset)}>
      <Name name={dataset.name} />
      {field && <strong>.{field.name}</strong>}
      <small className="below">{dataset.namespace}</small>
    </Link>
  );
}

export function When({ change: { time, lastTime, endedAt, count } }: { change: Change }) {
  const at = instant(useView());
  return (
    <>
      <Time time={time} />
      {count > 1 && (
        <small className="below">
          {count.toLocaleString("en")} times, last <Time time={lastTime} />
        </small>
      )}
      {endedAt && !isAfter(endedAt, at) && (
        <small className="below">
          ended <Time time={endedAt} />
        </small>
      )}
    </>
  );
}

/** The message names short values, such as types. These kinds have texts too long for it. */
const LONG_VALUES = ["SQL_CHANGED", "LINEAGE_CHANGED"];

function BeforeAndAfter({ change: { kind, before, after } }: { change: Change }) {
  if (!LONG_VALUES.includes(kind) || !(before || after)) return null;
  const sides = Object.entries({ Before: before, After: after });
  return (
    <details>
      <summary>Before and after</summary>
      <div className="sides">
        {sides.map(([label, text]) => (
          <div key={label}>
            <small>{label}</small>
            <Code text={text ?? "Nothing"} label={label} plain={kind !== "SQL_CHANGED"} />
          </div>
        ))}
      </div>
    </details>
  );
}

export function What({ change, text = change.message }: { change: Change; text?: string }) {
  return (
    <>
      <p className="message">
        {withReadableTimes(text)}{" "}
        {change.run && (
          <Link className="link" to={pageOfRun(change.run)}>
            Open the run
          </Link>
        )}
      </p>
      <BeforeAndAfter change={change} />
    </>
  );
}
