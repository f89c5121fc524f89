import { SearchX, Workflow } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { type Named, TAG, type Tag } from "../api/types";
import { Code } from "../ui/Code";
import { Facts, Page, Section } from "../ui/layout";
import { Among, DatasetChips, JobLink } from "../ui/links";
import { Tags, Tile } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { NowOnly } from "./NowOnly";
import { Runs } from "./runs/RunsPage";

const QUERY = `query Job($namespace: String!, $name: String!) {
  job(namespace: $namespace, name: $name) {
    namespace name description sql owners tags { ${TAG} }
    parent { namespace name } inputs { namespace name } outputs { namespace name }
  }
}`;

interface Job extends Named {
  description: string | null;
  sql: string | null;
  owners: string[];
  tags: Tag[];
  parent: Named | null;
  inputs: Named[];
  outputs: Named[];
}

function Content({ job }: { job: Job }) {
  const { namespace, name, description, sql, owners, tags, parent, inputs, outputs } = job;
  return (
    <Page title={name} icon={<Tile icon={Workflow} />} lead={description} actions={<TimeMenu only="windows" />}>
      <NowOnly>These details are the last that the job reported. Each run has its own SQL and datasets.</NowOnly>
      <Among datasets={[...inputs, ...outputs]}>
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
      </Among>
      {sql && (
        <Section title="Latest SQL">
          <Code text={sql} label="SQL" />
        </Section>
      )}
      <Section title="Runs">
        <Runs />
      </Section>
    </Page>
  );
}

export function JobPage() {
  const { namespace, job: name } = useView();
  const missing = (
    <Empty icon={SearchX} title="No such job">
      <p>
        No event has named {name} in {namespace}.
      </p>
    </Empty>
  );
  const answer = useAnswer<{ job: Job | null }>(QUERY, { namespace, name });
  return <Loaded answer={answer}>{({ job }) => (job ? <Content job={job} /> : missing)}</Loaded>;
}
