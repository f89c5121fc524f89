import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { derived, write } from "./support/events";
import { copied, daysAgo, expect, test, url } from "./support/fixtures";
import { pipeline, schema } from "./support/pipeline";
import { freePort, launch, type Server, send, serve } from "./support/server";

const AWKWARD = String.raw`it's "$field" \u0022 \ é`;
/** A Neo4j that has just started must plan every statement, which is slow on a busy machine. */
const COLD_SECONDS = 150;
const named = (name: string) => ({ namespace: "shop", name });

function copy(from: string, to: string, days: number) {
  const outputs = [{ ...named(to), facets: derived([AWKWARD], { ...named(from), field: AWKWARD }) }];
  return { ...write({ job: named(`make ${to}`), inputs: [named(from)], outputs }), eventTime: daysAgo(days) };
}

const VIEWS: [Record<string, string>, string[]][] = [
  [{}, ["new", "raw", "report"]],
  [{ direction: "upstream", depth: "1", indirect: "false" }, ["new"]],
  [{ direction: "downstream", depth: "0" }, ["report"]],
  [{ at: daysAgo(5) }, ["old"]],
  [{ last: "30d", direction: "upstream" }, ["new", "old", "raw"]],
  [{ level: "dataset", from: daysAgo(30), to: daysAgo(5) }, ["old"]],
];

/** A struct that is copied whole, and then read under another name. */
function structAndAlias(server: Server): object[] {
  const { define, run } = pipeline(server, "shop");
  const facets = schema({ home: ["city", "zip"] });
  return [
    run("people", { "home.city": "cities.x", "home.zip": "zips.x" }, { facets }),
    run("copied", { home: "people.home" }, { facets }),
    define("copied", { symlinks: { identifiers: [{ ...named("alias"), type: "LOCATION" }] } }),
    run("labels", { town: "alias.home.city", code: "alias.home.zip" }),
  ];
}

const NESTED: [Record<string, string>, string[]][] = [
  [{ dataset: "cities", field: "x", depth: "3" }, ["home.city", "home.city", "town"]],
  [{ dataset: "labels", field: "town", depth: "2" }, ["home.city", "home.city"]],
  [{ dataset: "alias", field: "home.zip", depth: "0" }, ["code", "home.zip", "x"]],
];

test("the copied Cypher runs in Neo4j and gives the graph on screen", async ({ page }) => {
  test.skip(spawnSync("java", ["-version"]).status !== 0 && !process.env.CI, "Neo4j needs Java");
  test.slow();
  const [bolt, http] = [await freePort(), await freePort()];
  const browser = `http://127.0.0.1:${http}`;
  const quickStart = { JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m" };
  const neo4j = await launch(["neo4j", "--port", bolt, "--browser-port", http], browser, quickStart);
  let server: Server | undefined;
  try {
    const password = readFileSync(join(neo4j.folder, "password"), "utf8").trim();
    server = await serve(["--neo4j", `bolt://127.0.0.1:${bolt}`], {
      GRAPH_LINEAGE_NEO4J_PASSWORD: password,
      GRAPH_LINEAGE_QUERY_TIMEOUT: String(COLD_SECONDS),
    });
    await send(server.url, [
      copy("old", "mid", 10),
      copy("raw", "new", 3),
      copy("new", "mid", 2),
      copy("mid", "report", 1),
      ...structAndAlias(server),
    ]);
    const address = server.url;
    async function rowsFor(view: Record<string, string>, heading: string): Promise<string[]> {
      await page.goto(url({ namespace: "shop", ...view }, address));
      await expect(page.locator(".trace")).toHaveAttribute("aria-busy", "false", { timeout: COLD_SECONDS * 1000 });
      const response = await fetch(`${browser}/db/neo4j/tx/commit`, {
        method: "POST",
        headers: { "content-type": "application/json", authorization: `Basic ${btoa(`neo4j:${password}`)}` },
        body: JSON.stringify({ statements: [{ statement: await copied(page, "Cypher") }] }),
      });
      const { results, errors } = await response.json();
      expect(errors).toEqual([]);
      const column = results[0].columns.indexOf(heading);
      return results[0].data.map(({ row }: { row: string[] }) => row[column]).sort();
    }
    const drawn = async (part: string) =>
      (await page.locator(`.card[data-start="false"] ${part}`).allTextContents()).sort();
    for (const [view, datasets] of VIEWS) {
      expect(await rowsFor({ dataset: "mid", field: AWKWARD, ...view }, "dataset")).toEqual(datasets);
      expect(await drawn("strong")).toEqual(datasets);
    }
    for (const [view, columns] of NESTED) {
      expect(await rowsFor(view, "field")).toEqual(columns);
      expect(await drawn(".row-name")).toEqual(columns);
    }
    await rowsFor({ dataset: "mid", role: "analyst", compare: daysAgo(5) }, "dataset");
    await expect(page.getByRole("figure", { name: "query" })).toContainText(
      "// It gives the lineage of the time on screen, without",
    );
  } finally {
    await server?.stop();
    await neo4j.stop();
  }
});
