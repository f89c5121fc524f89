import { card, clickLine, expect, line, row, test } from "./support/fixtures";
import { hour, pipeline, schema } from "./support/pipeline";

test("cards and panels show the state of the time on screen", async ({ page, scratch }) => {
  const { define, run, send, trace } = pipeline(scratch, "past-state");
  await send(
    define("orders", schema({ id: "INT", amount: "INT", note: "TEXT" })),
    run("report", { amount: "orders.amount" }, { at: 1 }),
    run("copy", { amount: "report.amount" }, { at: 1 }),
    define("orders", schema({ id: "BIGINT", amount: "DECIMAL" }), 3),
    define("orders", schema({ id: "BIGINT" }), 5),
    define("copy", { lifecycleStateChange: { lifecycleStateChange: "DROP" } }, 6),
  );
  await page.goto(trace("orders.amount", { at: hour(2) }));
  await expect(row(page, "orders", "amount")).toHaveText("amountINT");
  await expect(card(page, "orders")).toContainText("2 other columns");
  await expect(card(page, "copy")).toBeVisible();
  await expect(page.getByRole("img", { name: "Dropped" })).toHaveCount(0);
  await page.getByRole("button", { name: "Details" }).click();
  await expect(page.getByLabel("Column details")).toContainText("TypeINT");
  await expect(page.getByLabel("Column details")).not.toContainText("Last seen");
  await card(page, "orders").locator(".card-header").click();
  await expect(page.getByRole("region", { name: "Schema" }).getByRole("listitem")).toHaveText([
    "idINT",
    "amountINT",
    "noteTEXT",
  ]);

  await page.goto(trace("orders.amount", { from: hour(0), to: hour(3) }));
  await expect(row(page, "orders", "amount")).toHaveText("amountINT");

  await page.goto(trace("orders.amount", { from: hour(0) }));
  await expect(row(page, "orders", "amount")).toHaveText("amountremoved");
  await expect(card(page, "copy").getByRole("img", { name: "Dropped" })).toBeVisible();
});

test("an edge shows the SQL that made it: at a past instant, for one of two outputs, after a failure", async ({
  page,
  scratch,
}) => {
  const { run, send, trace } = pipeline(scratch, "edge-sql");
  await send(
    run("a", { x: "in.x" }, { job: "load", sql: "-- a, at first" }),
    run("a", { x: "in.x" }, { job: "load", sql: "-- a, later", at: 2 }),
    run("b", { x: "in.x" }, { job: "load", sql: "-- b", at: 3 }),
    run("a", { x: "in.x" }, { job: "load", sql: "-- failed", at: 4, state: "FAIL" }),
  );
  const sql = page.getByRole("region", { name: "SQL that made it" }).getByRole("figure");
  await page.goto(trace("a.x", { at: hour(1) }));
  await clickLine(page, "in.x to a.x");
  await expect(sql).toHaveText("-- a, at first");
  await page.goto(trace("a.x"));
  await clickLine(page, "in.x to a.x");
  await expect(sql).toHaveText("-- a, later");
});

test("an instant keeps its seconds and their fraction, and goes along to other pages", async ({ page, scratch }) => {
  const { run, send, trace } = pipeline(scratch, "seconds");
  const at = "2025-03-03T10:00:30.000250Z";
  await send({ ...run("out", { x: "in.x" }), eventTime: at });
  await page.goto(trace("out.x", { at }));
  await page.getByRole("button", { name: "Time: At 3 Mar 2025, 10:00:30.00025" }).click();
  await page.getByRole("button", { name: "Set instant" }).click();
  await expect(line(page, "in.x to out.x")).toHaveCount(1);
  expect(new URL(page.url()).searchParams.get("at")).toBe(at);

  await page.getByRole("button", { name: /^Time:/ }).click();
  await page.getByLabel("As of").fill("2025-03-03T10:00:29");
  await page.getByRole("button", { name: "Set instant" }).click();
  await expect(page.getByLabel("Notices")).toContainText("stated between 3 Mar 2025, 10:00:30 UTC and");
  await page.getByLabel("Sections").getByRole("link", { name: "Roles" }).click();
  await expect(page.getByRole("button", { name: "Time: At 3 Mar 2025, 10:00:29" })).toBeVisible();

  for (const [name, value] of [
    ["at", "yesterday"],
    ["compare", "2025-02-30"],
  ] as const) {
    await page.goto(trace("out.x", { [name]: value }));
    await expect(page.getByRole("alert")).toContainText(`${name}=${value}, which is not a time`);
  }
  await page.getByRole("button", { name: "Show it as it is now" }).click();
  await expect(line(page, "in.x to out.x")).toHaveCount(1);
});

test("a tag added while a past instant is shown says where it went, and a long one keeps its button", async ({
  page,
  scratch,
}) => {
  const { run, send, trace } = pipeline(scratch, "past-tags");
  const tag = "very_long_".repeat(12);
  await send(run("out", { x: "in.x" }));
  await page.goto(trace("out.x", { at: hour(1) }));
  await page.getByRole("button", { name: "Details" }).click();
  await page.getByLabel("New tag").fill(tag);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Tags" })).toContainText("Saved. It holds from now on");
  await page.getByRole("button", { name: "Show now" }).click();
  const remove = page.getByRole("button", { name: `Remove the tag ${tag}` });
  await expect(remove).toBeAttached();
  expect(await page.locator(".panel-body").evaluate((body) => body.scrollWidth - body.clientWidth)).toBe(0);
  await remove.click();
  await expect(remove).toHaveCount(0);
});

test("an edge that many jobs give says how many", async ({ page, scratch }) => {
  const { run, send, trace } = pipeline(scratch, "one-off-jobs");
  await send(...Array.from({ length: 14 }, (_, at) => run("out", { x: "in.x" }, { job: `query ${at}`, at })));
  await page.goto(trace("out.x"));
  await clickLine(page, "in.x to out.x");
  await expect(page.getByRole("region", { name: "Job" })).toContainText("The latest of 14 jobs");
});
