import { Braces, Database, Download, FileSpreadsheet, Image, type LucideIcon, Shapes } from "lucide-react";
import { useState } from "react";
import { messagesOf } from "../canvas/Notices";
import type { Scene } from "../canvas/scene";
import { countWithMore, incompleteReasons, verdict } from "../trace/completeness";
import { loadLineage } from "../trace/load";
import type { Trace } from "../trace/model";
import { Code } from "../ui/Code";
import { copy, Dialog, Menu, MenuItem } from "../ui/controls";
import { useView } from "../view/navigation";
import { formatTime, timePhrase } from "../view/time";
import { LARGEST_LIMIT, type View } from "../view/view";
import { cypherOf, leftOutOfCypher } from "./cypher";
import { edgeTable } from "./edgeTable";
import { download, downloadCsv } from "./files";
import { graphqlOf } from "./graphql";
import { pngFile, svgFile } from "./pictureFiles";

interface Outcome {
  title: string;
  note: string;
  query?: string;
}

async function copied(language: string, query: string, view: View, notes: string[]): Promise<Outcome> {
  const done = await copy(query);
  const expanded = view.expand.length ? ["Cards that you expanded were further queries, and are not in it."] : [];
  const note = [...notes, ...expanded].join(" ");
  return { title: done ? `Copied as ${language}` : `Select and copy this ${language}`, note, query };
}

function pictureOf(scene: Scene, view: View) {
  const settings = [
    view.direction === "both" ? "upstream and downstream" : view.direction,
    ...(view.indirect || scene.trace.level === "dataset" ? [] : ["direct edges only"]),
    `time: ${timePhrase(view)}`,
    `saved ${formatTime(new Date().toISOString())} UTC`,
    ...(view.role.length ? [`as ${view.role.join(" + ")}`] : []),
  ];
  const captions = [
    [view.dataset, view.namespace, ...settings].join(" · "),
    `This picture is ${verdict(scene.trace)}.`,
    ...messagesOf(scene, view).flatMap((message) => (message.isInVerdict ? [] : message.text)),
  ];
  return { scene, title: `Lineage of ${scene.labels.node(scene.trace.start)}`, captions };
}

function fileName(trace: Trace, { labels }: Scene): string {
  const partial = trace.exposure ? " path" : incompleteReasons(trace).length ? " partial" : "";
  // A long name is cut at its end, which must not take the mark.
  return `${labels.node(trace.start).slice(-80)} lineage${partial}`;
}

async function saveAllHops(scene: Scene, view: View) {
  const trace = await loadLineage({ ...view, depth: 0, limit: LARGEST_LIMIT, expand: [] });
  downloadCsv(fileName(trace, scene), edgeTable(trace, view));
}

type Action = [label: string, icon: LucideIcon, run: () => Promise<Outcome> | Promise<void>];

function actionsOf(scene: Scene, view: View): Action[] {
  const { trace } = scene;
  const name = fileName(trace, scene);
  const allHops: Action = ["Save all hops as CSV", FileSpreadsheet, () => saveAllHops(scene, view)];
  const cypherNotes = ["Paste it into Neo4j Browser.", ...leftOutOfCypher(trace, view)];
  return [
    ["Save as PNG", Image, async () => download(name, "png", await pngFile(pictureOf(scene, view)))],
    ["Save as SVG", Shapes, async () => download(name, "svg", await svgFile(pictureOf(scene, view)))],
    ["Save edges as CSV", FileSpreadsheet, async () => downloadCsv(name, edgeTable(trace, view))],
    ...(countWithMore(trace) ? [allHops] : []),
    [
      "Copy as GraphQL",
      Braces,
      () => copied("GraphQL", graphqlOf(view), view, ["It runs as it is, in GraphiQL or any client."]),
    ],
    ["Copy as Cypher", Database, async () => copied("Cypher", await cypherOf(trace, view), view, cypherNotes)],
  ];
}

export function ExportMenu({ scene }: { scene?: Scene }) {
  const view = useView();
  const [outcome, setOutcome] = useState<Outcome>();
  function perform([, , run]: Action) {
    run().then(
      (result) => setOutcome(result || undefined),
      (error: Error) => setOutcome({ title: "The export failed", note: error.message }),
    );
  }
  return (
    <>
      <Menu label="This view" face={[<Download key="icon" />, "Export"]} disabled={!scene}>
        {(close) =>
          (scene ? actionsOf(scene, view) : []).map((action) => {
            const [label, Icon] = action;
            return (
              <MenuItem
                key={label}
                onClick={() => {
                  close();
                  perform(action);
                }}
              >
                <Icon />
                {label}
              </MenuItem>
            );
          })
        }
      </Menu>
      {outcome && (
        <Dialog title={outcome.title} onClose={() => setOutcome(undefined)}>
          <div className="stack">
            <p className="muted">{outcome.note}</p>
            {outcome.query && <Code text={outcome.query} label="query" />}
          </div>
        </Dialog>
      )}
    </>
  );
}
