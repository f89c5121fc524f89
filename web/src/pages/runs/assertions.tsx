import { CircleCheck, CircleX } from "lucide-react";
import type { Named } from "../../api/types";
import { Badge } from "../../ui/marks";

export const ASSERTION = "name column success severity expected actual dataset { id namespace name }";

export interface Assertion {
  name: string;
  column: string | null;
  success: boolean;
  severity: string | null;
  expected: string | null;
  actual: string | null;
  dataset: Named & { id: string };
}

export function assertionKey({ dataset, name, column }: Assertion): string {
  return JSON.stringify([dataset.id, name, column]);
}

export function Result({ assertion: { success, severity, expected, actual } }: { assertion: Assertion }) {
  const details = Object.entries({ severity, expected, actual }).filter(([, value]) => value !== null);
  return (
    <>
      <Badge tone={success ? "good" : "bad"} icon={success ? CircleCheck : CircleX}>
        {success ? "Passed" : "Failed"}
      </Badge>
      {!success && <small className="below">{details.map((detail) => detail.join(" ")).join(", ")}</small>}
    </>
  );
}
