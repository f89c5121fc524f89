import { countWithMore, incompleteReasons, nounOf } from "../trace/completeness";
import type { Gap } from "../trace/gaps";
import { gapLabel } from "../trace/labels";
import { allSpots, type Trace } from "../trace/model";
import { BlindSpots } from "../ui/BlindSpots";
import { Section } from "../ui/layout";
import { count } from "../ui/words";
import { change, useView } from "../view/navigation";
import { Panel } from "./Panel";

function Guess() {
  const { guess, compare } = useView();
  if (guess && !compare) return null;
  return (
    <button type="button" className="button" onClick={() => change({ guess: true, compare: "", panel: "" })}>
      Guess by column names
    </button>
  );
}

export function CompletenessPanel({ trace, gaps }: { trace: Trace; gaps: Gap[] }) {
  const { depth } = useView();
  const [reasons, spots] = [incompleteReasons(trace), allSpots(trace)];
  const whole = `Every ${nounOf(trace)} is followed to its end, in the directions chosen, and there is no blind spot on the way.`;
  return (
    <Panel kind="Trace" title={reasons.length ? "Incomplete" : "Complete"}>
      <p>{reasons.length ? `This may not be the whole lineage: ${reasons.join("; ")}.` : whole}</p>
      <div className="actions">
        {depth > 0 && countWithMore(trace) > 0 && (
          <button type="button" className="button" onClick={() => change({ depth: 0, expand: [] })}>
            Follow all hops
          </button>
        )}
        {gaps.some((gap) => gap.crossable) && <Guess />}
      </div>
      {spots.length > 0 && (
        <Section title={count(spots.length, "blind spot")}>
          <BlindSpots spots={spots} />
        </Section>
      )}
    </Panel>
  );
}

export function GapPanel({ gap }: { gap: Gap }) {
  return (
    <Panel kind="Gap" title={gapLabel(gap)}>
      <p className="muted">The lineage may go on {gap.side} from here, but no event says how.</p>
      <div className="actions">{gap.crossable && <Guess />}</div>
      <BlindSpots spots={gap.spots} />
    </Panel>
  );
}
