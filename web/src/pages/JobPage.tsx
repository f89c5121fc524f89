import { SearchX, Workflow } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { type Named, TAG, type Tag } from "../api/types";
import { Code } from "../ui/Code";
import { Facts, Page, Section } from "../ui/layout";
import { DatasetChips, DistinctLabels, JobLink } from "../ui/links";
import { Tags, Tile } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { instant } from "../view/time";
import { NowOnly } from "./NowOnly";
import { OnceKnown } from "./OnceKnown";
import { Runs } from "./runs/RunsPage";

const DATASETS = "inputs { namespace name } outputs { namespace name }";

const QUERY = `query Job($namespace: String!, $name: String!, $at: DateTime, $isPast: Boolean!) {
  job(namespace: $namespace, name: $name) {
    namespace name firstSeen description owners tags(at: $at) { ${TAG} }
    sql ${DATASETS} parent { namespace name }
    latestRun(at: $at) @include(if: $isPast) { sql ${DATASETS} parent { job { namespace name } } }
  }
}`;

/** What a job and each of its runs both have. */
interface Work {
  sql: string | null;
  inputs: Named[];
  outputs: Named[];
}

interface Job extends Named, Work {
  firstSeen: string;
  description: string | null;
  owners: string[];
  tags: Tag[];
  parent: Named | null;
  latestRun?: (Work & { parent: { job: Named } | null }) | null;
}

/** Of a job's own details only the tags have a history. In the past, its latest run by then gives most of the rest. */
function Details({ job }: { job: Job }) {
  const { namespace, owners, tags, latestRun: run } = job;
  const { sql, inputs, outputs } = run ?? job;
  const parent = run ? run.parent?.job : job.parent;
  return (
    <>
      <NowOnly>
        {run
          ? "The datasets, parent and SQL are those of its latest run by this time. The owners and description are today's."
          : "It had no run by this time, so all but its tags are today's."}
      </NowOnly>
      <DistinctLabels datasets={[...inputs, ...outputs]}>
        <Facts
          facts={[
            ["Namespace", namespace],
            ["Owners", owners.join(", ")],
            ["Tags", tags.length > 0 && <Tags tags={tags} />],
            ["Part of", parent && <JobLink job={parent} />],
            ["Reads", inputs.length > 0 && <DatasetChips datasets={inputs} />],
            ["Writes", outputs.length > 0 && <DatasetChips datasets={outputs} />],
          ]}
        />
      </DistinctLabels>
      {sql && (
        <Section title="Latest SQL">
          <Code text={sql} label="SQL" />
        </Section>
      )}
    </>
  );
}

function Content({ job }: { job: Job }) {
  return (
    <Page title={job.name} icon={<Tile icon={Workflow} />} lead={job.description} actions={<TimeMenu only="windows" />}>
      <OnceKnown firstSeen={job.firstSeen}>
        <Details job={job} />
        <Section title="Runs">
          <Runs />
        </Section>
      </OnceKnown>
    </Page>
  );
}

export function JobPage() {
  const view = useView();
  const { namespace, job: name } = view;
  const at = instant(view);
  const missing = (
    <Empty icon={SearchX} title="No such job">
      <p>
        No event has named {name} in {namespace}.
      </p>
    </Empty>
  );
  const answer = useAnswer<{ job: Job | null }>(QUERY, { namespace, name, at, isPast: !!at });
  return <Loaded answer={answer}>{({ job }) => (job ? <Content job={job} /> : missing)}</Loaded>;
}
