import { readFile } from "node:fs/promises";
import { defined, grant, march, namesIn, ran, schema, tagged } from "./support/catalogue";
import { expect, openSection, tableRows, test, url } from "./support/fixtures";
import { send } from "./support/server";

const DROP = { lifecycleStateChange: { lifecycleStateChange: "DROP" } };

test("a source and its datasets are shown as they were, however many came later", async ({ page, scratch }) => {
  const named = namesIn("postgres://past:5432");
  const source = {
    dataSource: { name: "archive", uri: "postgres://past:5432" },
    datasetType: { datasetType: "SOURCE" },
  };
  const early = [..."1234567"].map((n) => named(`archive.old_${n}`));
  const later = Array.from({ length: 110 }, (_, n) => named(`archive.new_${n}`));
  await send(scratch.url, [
    defined(named("archive"), source, march(1)),
    ...early.map((dataset) => defined(dataset, schema("id"), march(2))),
    defined(named("archive.old_1"), DROP, march(3)),
    ran(march(10), { job: named("migration"), inputs: later, outputs: [] }),
    defined(
      named("archive.old_2"),
      { schema: { fields: [{ name: "id", type: "uuid" }, { name: "note" }] } },
      march(11),
    ),
    defined(named("archive.old_2"), DROP, march(12)),
    defined(named("archive"), { ...source, ...DROP }, march(13)),
  ]);
  await page.goto(url({ page: "sources", at: march(5) }, scratch.url));
  const archive = tableRows(page, "Sources", /^archive/);
  await expect(archive).toContainText("Attached");
  await expect(archive.locator(".chip")).toContainText(["old_1 (dropped)", /^old_2$/]);
  await archive.getByRole("link", { name: "All its 7 datasets" }).click();
  await expect(tableRows(page, "Datasets")).toHaveCount(7);
  await expect(tableRows(page, "Datasets", "Dropped")).toHaveText([/old_1/]);
  await expect(tableRows(page, "Datasets", "old_2").getByRole("cell").nth(2)).toHaveText("1");

  await page.getByRole("link", { name: "archive.old_2", exact: true }).click();
  await expect(tableRows(page, "Role matrix")).toHaveText(["idtext"]);
  await expect(page.locator("main")).not.toContainText(/Dropped|Detached/);

  await page.goto(
    url({ page: "dataset", ...named("archive.new_1"), dataset: "archive.new_1", at: march(5) }, scratch.url),
  );
  await expect(page.getByRole("heading", { name: "Not yet known at this time" })).toBeVisible();
});

test("roles say what the matrix says, to the second, and a revoked role can still be picked", async ({
  page,
  scratch,
}) => {
  const dataset = namesIn("grants")("people");
  const fields = [
    { name: "email" },
    { name: "address", type: "struct", fields: [{ name: "city" }, { name: "street" }] },
  ];
  const granting = (time: string, ...tags: object[][]) =>
    defined(dataset, { schema: { fields }, ...tagged(...tags) }, time);
  const clerk = (email: string) => [
    ...grant("clerk", { email, "address.city": "visible", no_such_column: "visible" }),
    { key: "acl.role.clerk.rls", value: "true" },
  ];
  const changed = march(2, "10:00:30");
  await send(scratch.url, [granting(march(1), clerk("visible"), grant("temp")), granting(changed, clerk("masked"))]);

  await page.goto(url({ page: "roles", role: "clerk", at: march(2) }, scratch.url));
  const cells = tableRows(page, "Grants of clerk").getByRole("cell");
  await expect(cells).toContainText(["people", "some rows", "emailaddress.city", "address", "address.street"]);
  await expect(page.locator("main")).not.toContainText("no_such_column");

  await cells.getByRole("link", { name: "people" }).click();
  await expect(tableRows(page, "Role matrix", /^email/)).toContainText("Visible");
  await tableRows(page, "Grant history", "Changed").getByRole("link", { name: "2 Mar 2026, 10:00:30" }).click();
  await expect(tableRows(page, "Role matrix", /^email/)).toContainText("Masked");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "CSV" }).click();
  const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\r\n");
  expect(lines.slice(0, 2)).toEqual([
    "as_of,namespace,dataset,column,role,visibility,row_filtered",
    `${changed},grants,people,email,clerk,MASKED,true`,
  ]);

  await openSection(page, "Runs");
  await page.getByRole("button", { name: /^Role:/ }).click();
  await page.getByRole("button", { name: "temp revoked" }).click();
  await expect(page).toHaveURL(/role=temp/);
});

test("runs at an instant are those begun by then, as they stood, and a failed one was only to write", async ({
  page,
  scratch,
}) => {
  const named = namesIn("instants");
  const parts = { job: named("hourglass"), inputs: [], outputs: [named("sand")] };
  const failed = ran(march(3), parts, "FAIL");
  await send(scratch.url, [
    ran(march(1), parts),
    { ...failed, eventType: "START", eventTime: march(2) },
    failed,
    ran(march(4), parts),
  ]);
  const runs = { page: "runs", q: "hourglass" };
  await page.goto(url({ ...runs, at: march(2, "12:00:00") }, scratch.url));
  await expect(tableRows(page, "Runs")).toHaveText([/^Running.*Is to write/, /^Complete/]);
  await page.getByRole("button", { name: "Running" }).click();
  await expect(tableRows(page, "Runs")).toHaveText([/^Running/]);
  await page.getByRole("button", { name: "Failed" }).click();
  await expect(page.locator(".total")).toHaveText("0 runs");
  await page.goto(url(runs, scratch.url));
  await expect(tableRows(page, "Runs")).toHaveText([/^Complete/, /^Failed.*Was to writesand/, /^Complete/]);

  await page.goto(url({ ...runs, at: "yesterday" }, scratch.url));
  await expect(page.getByRole("alert")).toContainText("at=yesterday, which is not a time");
});

test("jobs at an instant are those known by then, with what their latest run wrote", async ({ page, scratch }) => {
  const named = namesIn("past-jobs");
  const load = (day: number, table: string) => {
    const job = { ...named("load"), facets: { sql: { query: `-- into ${table}` } } };
    return ran(march(day), { job, inputs: [], outputs: [named(table)] });
  };
  const later = ran(march(4), { job: named("report"), inputs: [], outputs: [] });
  await send(scratch.url, [load(1, "old_table"), load(3, "new_table"), later]);
  const then = { namespace: "past-jobs", at: march(2) };
  await page.goto(url({ page: "jobs", ...then }, scratch.url));
  await expect(tableRows(page, "Jobs")).toHaveText([/^load.*old_tableComplete1 Mar 2026/]);
  await page.getByRole("link", { name: "load", exact: true }).click();
  await expect(page.getByRole("figure", { name: "SQL" })).toHaveText("-- into old_table");
  await expect(page.locator("main")).not.toContainText("new_table");
  await page.goto(url({ page: "job", job: "report", ...then }, scratch.url));
  await expect(page.getByRole("heading", { name: "Not yet known at this time" })).toBeVisible();
});

test("the history of grants says what the matrix says, also under a grant of every column", async ({
  page,
  scratch,
}) => {
  const dataset = namesIn("wildcards")("people");
  const granting = (day: number, columns: Record<string, string>) =>
    defined(dataset, { ...schema("id", "email", "phone"), ...tagged(grant("wild", columns)) }, march(day));
  await send(scratch.url, [
    granting(1, { "*": "visible", email: "masked" }),
    granting(2, { "*": "visible" }),
    granting(3, { "*": "visible", phone: "hidden" }),
  ]);
  await page.goto(url({ page: "dataset", namespace: "wildcards", dataset: "people" }, scratch.url));
  await expect(tableRows(page, "Grant history").locator("td:last-child")).toHaveText([
    "phone: visible → hidden",
    "email: masked → visible",
    "select · 2 visible columns · masked: email",
  ]);
});
