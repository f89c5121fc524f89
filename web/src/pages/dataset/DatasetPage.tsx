import { useAnswer } from "../../api/hooks";
import { type Named, nameRef } from "../../api/types";
import { type DatasetDetails, DatasetFacts } from "../../panels/datasetDetails";
import { Facts } from "../../ui/layout";
import { JobChips } from "../../ui/links";
import { Loaded } from "../../ui/states";
import { useView } from "../../view/navigation";
import { TimeMenu } from "../../view/TimeMenus";
import { instant } from "../../view/time";
import { DatasetFrame } from "./DatasetFrame";
import { GrantHistory } from "./GrantHistory";
import { Matrix } from "./Matrix";
import { Partitions } from "./Partitions";

const QUERY = `query DatasetOverview($namespace: String!, $name: String!, $at: DateTime) {
  dataset(namespace: $namespace, name: $name) {
    writers(at: $at) { namespace name }
    readers(at: $at) { namespace name }
  }
}`;

interface Answer {
  dataset: { writers: Named[]; readers: Named[] };
}

function Overview({ dataset }: { dataset: DatasetDetails }) {
  const answer = useAnswer<Answer>(QUERY, { ...nameRef(dataset), at: instant(useView()) });
  return (
    <>
      <DatasetFacts dataset={dataset} />
      <Loaded answer={answer}>
        {({ dataset: { writers, readers } }) => (
          <Facts
            facts={[
              ["Written by", writers.length > 0 && <JobChips jobs={writers} />],
              ["Read by", readers.length > 0 && <JobChips jobs={readers} />],
            ]}
          />
        )}
      </Loaded>
      <Matrix dataset={dataset} />
      {dataset.partitions.totalCount > 0 && <Partitions dataset={dataset} />}
      <GrantHistory dataset={dataset} />
    </>
  );
}

export function DatasetPage() {
  return (
    <DatasetFrame timeMenu={<TimeMenu only="instants" />}>{(dataset) => <Overview dataset={dataset} />}</DatasetFrame>
  );
}
