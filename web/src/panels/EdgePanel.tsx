import { ArrowRight, Asterisk, Sparkle, Workflow } from "lucide-react";
import { type Run, runKey } from "../api/types";
import { CHANGE_TONES } from "../canvas/flags";
import type { Scene } from "../canvas/scene";
import { type Change, edgeKey, type TraceEdge, type TraceNode } from "../trace/model";
import { Code } from "../ui/Code";
import { Section } from "../ui/layout";
import { JobLink } from "../ui/links";
import { Age, Badge, RUN_STATES, SignBadge, Tile } from "../ui/marks";
import { Loaded } from "../ui/states";
import { count, sentenceCase } from "../ui/words";
import { Link, pageOfRun, useView } from "../view/navigation";
import { comparedTimes, formatDuration, timePhrase } from "../view/time";
import { EdgeList } from "./EdgeList";
import { type EdgeDetails, type Transformation, useEdgeDetails } from "./edgeDetails";
import { Panel } from "./Panel";
import { Steps } from "./Steps";

function Kinds({ edge, details }: { edge: TraceEdge; details: EdgeDetails }) {
  return (
    <div className="chips">
      <Badge>{edge.direct ? "Direct" : "Indirect"}</Badge>
      {details.wholeDataset && <Badge>{edge.direct ? "Also a key" : "Key"} of the whole write</Badge>}
      {edge.masking && (
        <Badge tone="warn" icon={Asterisk}>
          Masks the value
        </Badge>
      )}
      {edge.inferred && (
        <Badge tone="accent" icon={Sparkle} title="The producer sent the SQL but no column lineage">
          Inferred from SQL
        </Badge>
      )}
      {edge.approximate && <Badge tone="info">Approximate</Badge>}
      {edge.guessed && <Badge tone="warn">Guessed from the column's name</Badge>}
    </div>
  );
}

function Transformations({ title, transformations }: { title: string; transformations: Transformation[] }) {
  return (
    <Section title={title}>
      <ul className="list">
        {transformations.map((transformation) => (
          <li key={JSON.stringify(transformation)}>
            <span>
              <strong>{sentenceCase(transformation.subtype ?? transformation.type)}</strong>
              {transformation.description && <code className="expression">{transformation.description}</code>}
            </span>
            <span className="spacer" />
            <small>{transformation.type.toLowerCase()}</small>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function LatestRuns({ runs }: { runs: Run[] }) {
  return (
    <Section title="Latest runs">
      <ul className="list">
        {runs.map((run) => (
          <li key={runKey(run)} title={run.id}>
            <SignBadge sign={RUN_STATES[run.state]} />
            <Link to={pageOfRun(run)}>
              <Age time={run.startedAt} />
            </Link>
            <span className="spacer" />
            <small>{run.subject ?? (run.endedAt && formatDuration(run.startedAt, run.endedAt))}</small>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function WhatHappened({ change }: { change: Change }) {
  const { before, after } = comparedTimes(useView());
  return (
    <p className="notice" data-tone={CHANGE_TONES[change]}>
      {sentenceCase(change)} between {timePhrase(before)} and {timePhrase(after)}.
    </p>
  );
}

/** A changed edge as it was. `sql` is the later one, which needs no repeating. */
function Earlier({ was, sql }: { was: EdgeDetails; sql: string | null }) {
  return (
    <div className="earlier">
      <Transformations title="What it was" transformations={was.transformations} />
      {!was.transformations.length && <p className="muted">No transformation was stated.</p>}
      {was.wholeDataset && <p className="muted">It was a key of the whole write.</p>}
      {was.sql && was.sql !== sql && <Code text={was.sql} label="earlier SQL" />}
    </div>
  );
}

function OneEdge({ edge, source, target }: { edge: TraceEdge; source: TraceNode; target: TraceNode }) {
  const { job } = edge;
  return (
    <Loaded answer={useEdgeDetails(edge, source, target)}>
      {(details) => {
        if (!details)
          return <p className="muted">The server no longer gives this edge at this time. Reload the page.</p>;
        const { transformations, operations, sql, runs, was, jobCount } = details;
        // The one step of a plain edge would only repeat its transformation.
        const hasSteps =
          operations.length > Math.max(1, transformations.length) || operations.some((step) => step.stage);
        return (
          <article className="edge-details">
            {edge.change && <WhatHappened change={edge.change} />}
            {target.column && <Kinds edge={edge} details={details} />}
            {transformations.length > 0 && (
              <Transformations title="Transformations" transformations={transformations} />
            )}
            {was && <Earlier was={was} sql={sql} />}
            {hasSteps && <Steps operations={operations} />}
            <Section title="Job" note={jobCount > 1 && `The latest of ${count(jobCount, "job")} that give this edge`}>
              {job ? (
                <p className="with-icon">
                  <Tile icon={Workflow} />
                  <span className="two-lines">
                    <JobLink job={job} />
                    <small>{job.namespace}</small>
                  </span>
                </p>
              ) : (
                <p className="muted">None. This edge comes from the dataset's definition.</p>
              )}
            </Section>
            {sql && (
              <Section title={edge.guessed ? "SQL of the write" : "SQL that made it"}>
                <Code text={sql} label="SQL" />
              </Section>
            )}
            {runs.length > 0 && <LatestRuns runs={runs} />}
          </article>
        );
      }}
    </Loaded>
  );
}

export function EdgePanel({ scene, edges }: { scene: Scene; edges: TraceEdge[] }) {
  const { trace, labels } = scene;
  const [source, target] = [trace.nodes.get(edges[0]?.sourceId ?? ""), trace.nodes.get(edges[0]?.targetId ?? "")];
  if (!source || !target) return null;
  if (edges.some((edge) => edge.sourceId !== source.id || edge.targetId !== target.id)) {
    return (
      <Panel kind="Edge" title={count(edges.length, "edge")}>
        <EdgeList title="On this line" scene={scene} edges={edges} ends={["sourceId", "targetId"]} />
      </Panel>
    );
  }
  const title = (
    <>
      {labels.node(source)} <ArrowRight role="img" aria-label="to" /> {labels.node(target)}
    </>
  );
  return (
    <Panel kind="Edge" title={title}>
      {edges.map((edge) => (
        <OneEdge key={edgeKey(edge)} edge={edge} source={source} target={target} />
      ))}
    </Panel>
  );
}
