import { ArrowRight, Asterisk, Sparkle, Workflow } from "lucide-react";
import type { Run } from "../api/types";
import { nodeLabel } from "../trace/labels";
import { edgeKey, type Trace, type TraceEdge, type TraceNode } from "../trace/model";
import { Code } from "../ui/Code";
import { Section } from "../ui/layout";
import { JobLink } from "../ui/links";
import { Age, Badge, RUN_STATES, SignBadge, Tile } from "../ui/marks";
import { Loaded } from "../ui/states";
import { count, sentenceCase } from "../ui/words";
import { formatDuration } from "../view/time";
import { EdgeList } from "./EdgeList";
import { type EdgeDetails, type Transformation, useEdgeDetails } from "./edgeDetails";
import { Panel } from "./Panel";
import { Steps } from "./Steps";

const CHANGE_TONES = { added: "good", removed: "bad", changed: "warn" } as const;

function Kinds({ edge, details }: { edge: TraceEdge; details: EdgeDetails }) {
  return (
    <div className="chips">
      {edge.change && <Badge tone={CHANGE_TONES[edge.change]}>{sentenceCase(edge.change)}</Badge>}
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

function Transformations({ transformations }: { transformations: Transformation[] }) {
  return (
    <Section title="Transformations">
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
          <li key={run.id} title={run.id}>
            <SignBadge sign={RUN_STATES[run.state]} />
            <Age time={run.startedAt} />
            <span className="spacer" />
            <small>{run.subject ?? (run.endedAt && formatDuration(run.startedAt, run.endedAt))}</small>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function OneEdge({ edge, source, target }: { edge: TraceEdge; source: TraceNode; target: TraceNode }) {
  const { job } = edge;
  return (
    <Loaded answer={useEdgeDetails(edge, source, target)}>
      {(details) => {
        const { transformations, operations, sql, runs } = details;
        // The one step of a plain edge would only repeat its transformation.
        const hasSteps =
          operations.length > Math.max(1, transformations.length) || operations.some((step) => step.stage);
        return (
          <article className="edge-details">
            {target.column && <Kinds edge={edge} details={details} />}
            {transformations.length > 0 && <Transformations transformations={transformations} />}
            {hasSteps && <Steps operations={operations} />}
            <Section title="Job">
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
              {sql && <Code text={sql} label="SQL" />}
            </Section>
            {runs.length > 0 && <LatestRuns runs={runs} />}
          </article>
        );
      }}
    </Loaded>
  );
}

export function EdgePanel({ trace, edges }: { trace: Trace; edges: TraceEdge[] }) {
  const [source, target] = [trace.nodes.get(edges[0]?.sourceId ?? ""), trace.nodes.get(edges[0]?.targetId ?? "")];
  if (!source || !target) return null;
  if (edges.some((edge) => edge.sourceId !== source.id || edge.targetId !== target.id)) {
    return (
      <Panel kind="Edge" title={count(edges.length, "edge")}>
        <EdgeList title="On this line" trace={trace} edges={edges} ends={["sourceId", "targetId"]} />
      </Panel>
    );
  }
  const title = (
    <>
      {nodeLabel(source)} <ArrowRight role="img" aria-label="to" /> {nodeLabel(target)}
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
