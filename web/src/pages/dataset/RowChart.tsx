import type { ReactNode } from "react";
import { type Run, runKey } from "../../api/types";
import { Table } from "../../ui/layout";
import { RUN_STATES, SignBadge, Time } from "../../ui/marks";
import { count } from "../../ui/words";
import { Link, pageOfRun } from "../../view/navigation";
import { formatTime } from "../../view/time";
import { type Change, KINDS } from "../changes/change";

/** One run's write of the dataset. */
export interface Write {
  run: Run;
  rows: number | null;
  /** Whether the server judged its volume to be odd. */
  odd: boolean;
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** The next round number whose half is a whole number too. */
function roundUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(amount, 2)));
  return unit * ([1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= amount && (step * unit) % 2 === 0) ?? 10);
}

function timeOf({ run }: Write): string {
  return run.endedAt ?? run.startedAt;
}

function describe({ run, rows }: Write): string {
  const amount = rows === null ? "no row count" : count(rows, "row");
  return run.state === "COMPLETE" ? amount : `${RUN_STATES[run.state].label}, ${amount}`;
}

function toneOf({ run, odd }: Write): string {
  if (run.state !== "COMPLETE") return RUN_STATES[run.state].tone;
  return odd ? "warn" : "accent";
}

function Key({ tone, children }: { tone: string; children: ReactNode }) {
  return (
    <span className="key" data-tone={tone}>
      {children}
    </span>
  );
}

function Figures({ writes }: { writes: Write[] }) {
  return (
    <details>
      <summary>As a table</summary>
      <Table label="Rows for each run" columns={["When (UTC)", "Job", "State", "Rows"]} sticky>
        {writes.map((write) => (
          <tr key={runKey(write.run)}>
            <th scope="row">
              <Link className="link" to={pageOfRun(write.run)}>
                <Time time={timeOf(write)} />
              </Link>
            </th>
            <td>{write.run.job.name}</td>
            <td>
              <SignBadge sign={RUN_STATES[write.run.state]} />
            </td>
            <td>{write.rows?.toLocaleString("en")}</td>
          </tr>
        ))}
      </Table>
    </details>
  );
}

/** A bar for each write on an axis of time, with the dataset's changes marked above it. */
export function RowChart({ writes, changes }: { writes: Write[]; changes: Change[] }) {
  const start = Math.min(...writes.map((write) => Date.parse(timeOf(write))));
  const marked = changes.filter(({ time }) => Date.parse(time) >= start);
  const end = Math.max(...[...writes.map(timeOf), ...marked.map(({ time }) => time)].map(Date.parse));
  const left = (time: string) => `${end > start ? ((Date.parse(time) - start) / (end - start)) * 100 : 50}%`;
  const counted = writes.some(({ rows }) => rows !== null);
  const top = roundUp(Math.max(...writes.map(({ rows }) => rows ?? 0)));
  return (
    <figure className="chart" data-counted={counted} style={{ ["--bars" as string]: writes.length }}>
      {/* The table below says the same to keyboards and screen readers. */}
      <div className="plot" aria-hidden>
        {counted &&
          [0, 0.5, 1].map((share) => (
            <span key={share} className="level" style={{ bottom: `${share * 100}%` }}>
              <small>{COMPACT.format(top * share)}</small>
            </span>
          ))}
        <div className="bars">
          {marked.map(({ id, kind, time }) => {
            const { icon: Icon, tone, label } = KINDS[kind];
            return (
              <span key={id} className="moment" data-tone={tone} style={{ left: left(time) }}>
                <span className="mark" title={`${label}, ${formatTime(time)} UTC`}>
                  <Icon />
                </span>
              </span>
            );
          })}
          {writes.map((write) => (
            <Link
              key={runKey(write.run)}
              className="bar"
              tabIndex={-1}
              to={pageOfRun(write.run)}
              title={`${formatTime(timeOf(write))} UTC: ${describe(write)}`}
              data-tone={toneOf(write)}
              data-counted={write.rows !== null}
              style={{ left: left(timeOf(write)), height: `${((write.rows ?? 0) / top) * 100}%` }}
            />
          ))}
        </div>
      </div>
      <div className="axis">
        {[...new Set([start, end])].map((time) => (
          <Time key={time} time={new Date(time).toISOString()} />
        ))}
      </div>
      <figcaption className="chips">
        <Key tone="accent">Complete</Key>
        <Key tone="warn">Unusual volume, or aborted</Key>
        <Key tone="bad">Failed</Key>
        {writes.some(({ run }) => run.state === "RUNNING") && <Key tone="info">Running</Key>}
        {writes.some(({ rows }) => rows === null) && (
          <small>{counted ? "A ring is a run that gave no row count." : "None of these runs gave a row count."}</small>
        )}
      </figcaption>
      <Figures writes={writes} />
    </figure>
  );
}
