import { Braces, Database, Download, FileSpreadsheet, Image, type LucideIcon, Shapes } from "lucide-react";
import { useState } from "react";
import { remarksOf } from "../canvas/Notices";
import type { Scene } from "../canvas/scene";
import { nodeLabel } from "../trace/labels";
import { Code } from "../ui/Code";
import { copy, Dialog, Menu, MenuItem } from "../ui/controls";
import { useView } from "../view/navigation";
import { describeTime } from "../view/time";
import type { View } from "../view/view";
import { cypherOf } from "./cypher";
import { edgeTable } from "./edgeTable";
import { download, downloadCsv } from "./files";
import { graphqlOf } from "./graphql";
import { pngFile, svgFile } from "./pictureFiles";

interface Outcome {
  title: string;
  note: string;
  query?: string;
}

async function copied(language: string, query: string, view: View): Promise<Outcome> {
  const done = await copy(query);
  const where =
    language === "Cypher"
      ? "Paste it into Neo4j Browser. It gives the trace, without roles or a comparison. Its depth also counts steps through aliases, structs and join keys, so it may stop sooner."
      : "It runs as it is, in GraphiQL or any client.";
  const expanded = view.expand.length ? " Cards that you expanded were further queries, and are not in it." : "";
  return { title: done ? `Copied as ${language}` : `Select and copy this ${language}`, note: where + expanded, query };
}

function pictureOf(scene: Scene, view: View) {
  const settings = [
    view.direction === "both" ? "upstream and downstream" : view.direction,
    `time: ${describeTime(view)}`,
    ...(view.role.length ? [`as ${view.role.join(" + ")}`] : []),
  ];
  const captions = [
    [view.dataset, view.namespace, ...settings].join(" · "),
    ...remarksOf(scene, view).map((r) => r.text),
  ];
  return { scene, title: `Lineage of ${nodeLabel(scene.trace.start)}`, captions };
}

type Action = [label: string, icon: LucideIcon, run: () => Promise<Outcome> | Promise<void>];

function actionsOf(scene: Scene, view: View): Action[] {
  const name = `${nodeLabel(scene.trace.start)} lineage`;
  return [
    ["Save as PNG", Image, async () => download(name, "png", await pngFile(pictureOf(scene, view)))],
    ["Save as SVG", Shapes, async () => download(name, "svg", await svgFile(pictureOf(scene, view)))],
    ["Save edges as CSV", FileSpreadsheet, async () => downloadCsv(name, edgeTable(scene.trace))],
    ["Copy as GraphQL", Braces, () => copied("GraphQL", graphqlOf(view), view)],
    ["Copy as Cypher", Database, async () => copied("Cypher", await cypherOf(view), view)],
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
