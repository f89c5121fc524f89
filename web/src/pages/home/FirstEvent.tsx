import { Webhook } from "lucide-react";
import { type ReactNode, useState } from "react";
import { apiKey } from "../../api/key";
import { Code } from "../../ui/Code";
import { Section } from "../../ui/layout";
import { Empty, Loading } from "../../ui/states";

const SERVER = new URL(".", location.href).href.replace(/\/$/, "");

function firstEvent(): string {
  const authorization = apiKey.get() ? ` \\\n  -H "Authorization: Bearer $INGEST_KEY"` : "";
  return `curl ${SERVER}/api/v1/lineage -H 'Content-Type: application/json'${authorization} -d '{
  "eventTime": "${new Date().toISOString()}",
  "producer": "https://example.com/first-event",
  "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/JobEvent",
  "job": {"namespace": "example", "name": "daily_revenue"},
  "inputs": [{"namespace": "example", "name": "orders"}],
  "outputs": [{"namespace": "example", "name": "revenue", "facets": {"columnLineage": {"fields": {
    "total": {"inputFields": [{"namespace": "example", "name": "orders", "field": "amount"}]}
  }}}}]
}'`;
}

export function FirstEvent({ problems }: { problems: ReactNode }) {
  const [command] = useState(firstEvent);
  return (
    <div className="page narrow">
      <h1 className="visually-hidden">Graph Lineage</h1>
      <Empty icon={Webhook} title="Send your first event">
        <p>This server has no lineage yet. It takes OpenLineage events on a webhook.</p>
        {problems}
        <Loading what="Waiting for an event" />
      </Empty>
      <Section title="Try one by hand">
        <Code text={command} label="first event" plain />
      </Section>
      <Section title="Or point a producer here" note="dbt, Spark, Airflow, Flink or any OpenLineage client">
        <Code text={`export OPENLINEAGE_URL=${SERVER}`} label="producer setting" plain />
      </Section>
      <Section title="Or look around an example company">
        <Code text="graph-lineage serve --demo" label="demo command" plain />
      </Section>
    </div>
  );
}
