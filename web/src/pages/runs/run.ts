/** What every view of a run shares. */

import { type Named, RUN, type Run, type RunState } from "../../api/types";
import { isAfter } from "../isAfter";

export const RUN_OF_JOB = `${RUN} job { namespace name }`;
export type RunOfJob = Run & { job: Named };

export function runKey({ id, job }: RunOfJob): string {
  return JSON.stringify([id, job.namespace, job.name]);
}

/** Only a run that completed wrote its outputs. */
export const WROTE: Record<RunState, string> = {
  COMPLETE: "Wrote",
  RUNNING: "Is to write",
  FAIL: "Was to write",
  ABORT: "Was to write",
};

/** A run that ended after the instant on screen was still running then. */
export function asOf<T extends Run>(run: T, at: string | undefined): T {
  return isAfter(run.endedAt, at) ? { ...run, state: "RUNNING", endedAt: null, error: null } : run;
}
