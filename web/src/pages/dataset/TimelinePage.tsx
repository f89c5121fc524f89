import { useAnswer } from "../../api/hooks";
import { type Dataset, nameRef, type Page, type Run, runFields } from "../../api/types";
import { groupBy } from "../../trace/model";
import { Filtered, Section, Table } from "../../ui/layout";
import { nameKey } from "../../ui/links";
import { Time } from "../../ui/marks";
import { Loaded } from "../../ui/states";
import { count } from "../../ui/words";
import { Link, pageOfRun, useView } from "../../view/navigation";
import { TimeMenu } from "../../view/TimeMenus";
import { instant } from "../../view/time";
import { usePeriod } from "../../view/useTime";
import { Feed } from "../changes/ChangesPage";
import { CHANGE, type Change } from "../changes/change";
import { ASSERTION, type Assertion, assertionKey, Result } from "../runs/assertions";
import { DatasetFrame } from "./DatasetFrame";
import { RowChart, type Write } from "./RowChart";

const MOST_RUNS = 120;
const MOST_MARKS = 200;

const QUERY = `query Timeline($dataset: DatasetRef!, $window: Window, $at: DateTime) {
  writes: runs(dataset: $dataset, wrote: true, window: $window, first: ${MOST_RUNS}) {
    items { ${runFields("$at")} writes { dataset { id } rowCount } }
    totalCount
  }
  checks: runs(dataset: $dataset, window: $window, first: ${MOST_RUNS}) {
    items { ${runFields("$at")} assertions { ${ASSERTION} } }
    totalCount
  }
  changes(dataset: $dataset, window: $window, first: ${MOST_MARKS}) { items { ${CHANGE} } next }
  volumes: changes(dataset: $dataset, window: $window, kinds: [VOLUME_CHANGED], first: ${MOST_MARKS}) {
    items { ${CHANGE} }
  }
}`;

type Writer = Run & { writes: { dataset: { id: string }; rowCount: number | null }[] };
type Checker = Run & { assertions: Assertion[] };

interface Answer {
  writes: Page<Writer>;
  checks: Page<Checker>;
  changes: Page<Change>;
  volumes: Page<Change>;
}

function runsShown({ items, totalCount }: Page<unknown>): string {
  const all = count(totalCount, "run");
  return totalCount > items.length ? `The latest ${items.length} of ${all}. Set a window for earlier ones.` : all;
}

function Rows({ dataset, answer: { writes, changes, volumes } }: { dataset: Dataset; answer: Answer }) {
  function writeOf(run: Writer): Write {
    const counts = run.writes.flatMap((write) => (write.dataset.id === dataset.id ? (write.rowCount ?? []) : []));
    const ended = Date.parse(run.endedAt ?? "");
    return {
      run,
      rows: counts.length && run.endedAt ? counts.reduce((sum, rows) => sum + rows) : null,
      odd: volumes.items.some(
        ({ job, time, lastTime }) =>
          job && nameKey(job) === nameKey(run.job) && Date.parse(time) <= ended && ended <= Date.parse(lastTime),
      ),
    };
  }
  return (
    <Section title="Rows written by each run" note={runsShown(writes)}>
      {writes.items.length ? (
        <RowChart writes={writes.items.map(writeOf)} changes={changes.items} />
      ) : (
        <p className="muted">No run wrote it in this time.</p>
      )}
      {writes.items.length > 0 && changes.next && (
        <p className="muted">Only the latest {MOST_MARKS} changes are marked.</p>
      )}
    </Section>
  );
}

function Assertions({ dataset, checks }: { dataset: Dataset; checks: Page<Checker> }) {
  const at = instant(useView());
  const results = checks.items
    // A result has no time of its own, so it is known to predate the instant only if its run had ended.
    .filter((run) => !at || run.endedAt)
    .flatMap((run) => run.assertions.map((assertion) => ({ run, assertion })))
    .filter(({ assertion }) => assertion.dataset.id === dataset.id);
  const latest = [...groupBy(results, ({ assertion }) => assertionKey(assertion)).values()]
    .flatMap((all) => all.slice(0, 1).map((first) => ({ ...first, all })))
    .sort((a, b) => Number(a.assertion.success) - Number(b.assertion.success));
  const partial = checks.totalCount > checks.items.length;
  if (!latest.length && !partial) return null;
  return (
    <Section title="Assertions" note={partial && runsShown(checks)}>
      <Filtered
        items={latest}
        noun="assertions"
        textOf={({ assertion }) => `${assertion.name} ${assertion.column ?? ""}`}
      >
        {(found) => (
          <Table label="Assertions" columns={["Assertion", "Column", "Latest result", "When (UTC)", "Passed"]}>
            {found.map(({ run, assertion, all }) => (
              <tr key={assertionKey(assertion)}>
                <th scope="row">{assertion.name}</th>
                <td>{assertion.column}</td>
                <td>
                  <Result assertion={assertion} />
                </td>
                <td>
                  <Link className="link" to={pageOfRun(run)}>
                    <Time time={run.startedAt} />
                  </Link>
                </td>
                <td className="short">
                  {all.filter((each) => each.assertion.success).length} of {all.length}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Filtered>
    </Section>
  );
}

function Timeline({ dataset }: { dataset: Dataset }) {
  const [window, at] = [usePeriod(), instant(useView())];
  return (
    <>
      <Loaded answer={useAnswer<Answer>(QUERY, { dataset: nameRef(dataset), window, at })}>
        {(answer) => (
          <>
            <Rows dataset={dataset} answer={answer} />
            <Assertions dataset={dataset} checks={answer.checks} />
          </>
        )}
      </Loaded>
      <Section title="What happened">
        <Feed window={window} />
      </Section>
    </>
  );
}

export function TimelinePage() {
  return (
    <DatasetFrame timeMenu={<TimeMenu only="windows" />}>{(dataset) => <Timeline dataset={dataset} />}</DatasetFrame>
  );
}
