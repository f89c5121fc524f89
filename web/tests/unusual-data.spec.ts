import { derived, now, write } from "./support/events";
import { card, clickLine, copied, expect, idle, line, row, saved, test, url } from "./support/fixtures";
import { graphql, send } from "./support/server";

const MARKUP = `<img src=x onerror="alert('x')">&amp;#1`;
const FORMULA = `=1+1${MARKUP}`;

function markupEverywhere() {
  const named = (suffix: string) => ({ namespace: MARKUP, name: MARKUP + suffix });
  const role = (value: string, field?: string) => ({ key: `acl.role.${MARKUP}`, value, field });
  const facets = (field: string, state: string) => ({
    schema: { fields: [{ name: field, type: MARKUP, description: MARKUP }] },
    documentation: { description: MARKUP },
    ownership: { owners: [{ name: MARKUP }] },
    tags: { tags: [role("select"), role(state, field), { key: MARKUP, value: MARKUP, field }] },
  });
  const transformations = [{ type: "DIRECT", subtype: "TRANSFORMATION", description: MARKUP }];
  const source = { dataSource: { name: MARKUP, uri: MARKUP }, datasetType: { datasetType: "SOURCE", subType: MARKUP } };
  return [
    { ...now(), dataset: { ...named(""), facets: source } },
    { ...now(), dataset: { ...named("in"), facets: facets(MARKUP, "masked") } },
    { ...now(), dataset: { ...named("out"), facets: facets(FORMULA, "visible") } },
    write({
      job: { ...named(""), facets: { sql: { query: `select '${MARKUP}' as ${MARKUP}` } } },
      inputs: [named("in")],
      outputs: [{ ...named("out"), facets: derived([FORMULA], { ...named("in"), field: MARKUP, transformations }) }],
      runFacets: { duckdb_acl: { subject: MARKUP, roles: [MARKUP] }, errorMessage: { message: MARKUP } },
    }),
  ];
}

test("a name that looks like markup is text everywhere", async ({ page, scratch }) => {
  await send(scratch.url, markupEverywhere());
  async function expectText(where = page.locator("main")) {
    await idle(page);
    await expect(where).toContainText(MARKUP);
    await expect(page.locator('img[src="x"]')).toHaveCount(0);
  }
  await page.goto(scratch.url);
  await expectText();
  await page.getByRole("combobox").fill("<img");
  await expectText(page.getByRole("listbox"));
  for (const section of ["Datasets", "Jobs", "Runs", "Roles", "Sources", "Exposures"]) {
    await page.getByLabel("Sections").getByRole("link", { name: section }).click();
    await expectText(page.getByRole("table", { name: section === "Roles" ? "Grants" : section }));
  }
  await page.getByRole("row").filter({ hasText: FORMULA }).getByRole("link", { name: "Show the path" }).click();
  await expectText(page.getByLabel("Notices"));
  await page.getByRole("button", { name: "Show the whole trace" }).click();
  await expect(page).toHaveTitle(`${MARKUP}in.${MARKUP} · Graph Lineage`);

  expect((await saved(page, "Save edges as CSV")).toString()).toContain(`,"'=1+1<img src=x onerror=""alert`);
  const svg = (await saved(page, "Save as SVG")).toString();
  expect(svg).toContain("&lt;img src=x");
  expect(svg).not.toContain("<img");
  const { downstream } = await graphql(scratch.url, await copied(page, "GraphQL"));
  expect(downstream.nodes[1].field.name).toBe(FORMULA);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Details" }).click();
  await expectText(page.getByRole("region", { name: "Tags" }));
  await clickLine(page, "direct");
  await expectText(page.getByLabel("SQL", { exact: true }));
  await card(page, `${MARKUP}in`).locator(".card-header").click();
  await expectText(page.getByRole("region", { name: "Schema" }));
  await page.getByRole("link", { name: "Role matrix" }).click();
  await expectText(page.getByRole("table", { name: "Grant history" }));
  await page.goto(url({ page: "job", namespace: MARKUP, job: MARKUP }, scratch.url));
  await expectText(page.getByRole("table"));
  await page.goto(url({ namespace: MARKUP, dataset: `${MARKUP}in`, field: `${MARKUP}?` }, scratch.url));
  await expectText(page.getByRole("alert").locator(".chips"));
});

test("a column with 5,000 dependants gives a small drawing that says what it leaves out", async ({ page, scratch }) => {
  const hub = { namespace: "wide", name: "hub" };
  const columns = Array.from({ length: 20 }, (_, n) => `c${n}`);
  const events = Array.from({ length: 250 }, (_, n) =>
    write({
      job: { namespace: "wide", name: `job${n}` },
      inputs: [hub],
      outputs: [{ namespace: "wide", name: `table${n}`, facets: derived(columns, { ...hub, field: "id" }) }],
    }),
  );
  await send(scratch.url, events);
  await page.goto(url({ namespace: "wide", dataset: "hub", field: "id" }, scratch.url));
  await expect(page.getByLabel("Notices")).toContainText("Only the nearest 1,000 columns");
  await page.getByRole("button", { name: "Load up to 10,000" }).click();
  await expect(page.locator(".summary")).toHaveText("5,001 columns in 251 datasets, 5,000 edges");
  await expect(page.getByLabel("Notices")).toContainText("4,968 columns in groups");
  await expect(page.locator(".card")).toHaveCount(10);
  expect(await page.locator("main *").count()).toBeLessThan(2000);

  await row(page, "hub", "id").hover();
  await expect(page.locator('.link-edge[data-highlight="on"]')).toHaveCount(41);
  await page.getByRole("button", { name: "242 more datasets" }).press("Enter");
  await page.getByLabel("Filter columns").fill("table249.c19");
  await page.getByRole("button", { name: "Draw table249.c19" }).click();
  await expect(row(page, "table249", "c19")).toBeAttached();
  await page.getByRole("button", { name: "Draw 10 more" }).click();
  await expect(page.locator(".card")).toHaveCount(21);
  expect((await saved(page, "Save edges as CSV")).toString().trim().split("\r\n")).toHaveLength(5001);
});

test("cycles and a table that feeds itself are drawn", async ({ page, scratch }) => {
  const named = (name: string) => ({ namespace: "loops", name });
  const copy = (from: string, to: string) =>
    write({
      job: named(`${from} to ${to}`),
      inputs: [named(from)],
      outputs: [{ ...named(to), facets: derived(["x"], { ...named(from), field: "x" }) }],
    });
  await send(scratch.url, [copy("a", "b"), copy("b", "c"), copy("c", "a"), copy("a", "a")]);
  await page.goto(url({ namespace: "loops", dataset: "a", field: "x", depth: "0" }, scratch.url));
  await expect(page.locator(".card")).toHaveCount(3);
  for (const edge of ["c.x to a.x", "a.x to a.x"]) {
    await clickLine(page, edge);
    await expect(page.getByRole("region", { name: "Job" })).toContainText(edge.replaceAll(".x", ""));
  }
});

test("an edge inferred from SQL is marked", async ({ page, scratch }) => {
  const named = (name: string) => ({ namespace: "postgres://db:5432", name });
  const job = {
    ...named("totals"),
    facets: { sql: { query: "insert into totals select sum(amount) as total from sales" } },
  };
  await send(scratch.url, [write({ job, inputs: [named("sales")], outputs: [named("totals")] })]);
  await page.goto(url({ namespace: "postgres://db:5432", dataset: "totals", field: "total" }, scratch.url));
  await expect(line(page, "sales.amount to totals.total: direct, inferred")).toHaveCount(1);
  await expect(page.getByLabel("Legend")).toContainText("Inferred from SQL");
  await clickLine(page, "inferred");
  await expect(page.getByLabel("Edge details")).toContainText("Inferred from SQL");
});
