/** Whether an audit is the whole answer, and where it may not be. */

import { Info, ShieldCheck, ShieldQuestion } from "lucide-react";
import type { BlindSpot, Notice } from "../api/types";
import { BlindSpots } from "../ui/BlindSpots";
import { Section } from "../ui/layout";
import { Remark } from "../ui/states";
import { count } from "../ui/words";
import { withReadableTimes } from "../view/time";

export interface Audit {
  complete: boolean;
  blindSpots: BlindSpot[];
  notices?: Notice[];
}

function showBlindSpots() {
  document.querySelector('section[aria-label="Blind spots"]')?.scrollIntoView();
}

/** `hidden` is what a blind spot could hide, such as "exposures". */
export function Completeness({ audit, hidden }: { audit: Audit; hidden: string }) {
  const { complete, blindSpots, notices = [] } = audit;
  const others = notices.filter(({ code }) => code !== "BLIND_SPOT");
  return (
    <div className="remarks" role="status" aria-label="Completeness">
      {complete ? (
        <Remark tone="good" icon={ShieldCheck}>
          Complete: no blind spot can hide {hidden}.
        </Remark>
      ) : blindSpots.length ? (
        <Remark tone="warn" icon={ShieldQuestion}>
          Incomplete: {count(blindSpots.length, "blind spot")} may hide {hidden}.{" "}
          <button type="button" className="link" onClick={showBlindSpots}>
            Show where
          </button>
        </Remark>
      ) : (
        <Remark tone="warn" icon={ShieldQuestion}>
          Incomplete: there may be more {hidden}.
        </Remark>
      )}
      {others.map(({ message }) => (
        <Remark key={message} tone="info" icon={Info}>
          {withReadableTimes(message)}
        </Remark>
      ))}
    </div>
  );
}

export function BlindSpotSection({ audit: { blindSpots } }: { audit: Audit }) {
  if (!blindSpots.length) return null;
  return (
    <Section title="Blind spots" note={count(blindSpots.length, "place")}>
      <BlindSpots spots={blindSpots} />
    </Section>
  );
}
