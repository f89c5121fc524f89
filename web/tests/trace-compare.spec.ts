import { card, clickLine, expect, line, saved, test } from "./support/fixtures";
import { hour, pipeline } from "./support/pipeline";

test("an edge that a new step pushes past the depth is unchanged, at both levels", async ({ page, scratch }) => {
  const { run, send, trace } = pipeline(scratch, "compare-depth");
  await send(
    run("raw", { x: "origin.x" }),
    run("clean", { x: "raw.x" }),
    run("report", { x: "clean.x" }),
    run("step", { x: "clean.x" }, { at: 4 }),
    run("report", { x: "step.x" }, { at: 5 }),
  );
  await page.goto(trace("report.x", { compare: hour(2) }));
  await expect(page.getByLabel("Notices")).toContainText("to now: 2 added, 1 removed, 0 changed");
  await expect(line(page, /^raw.x to clean.x: direct$/)).toHaveCount(1);
  await page.getByRole("button", { name: "Expand upstream of raw" }).press("Enter");
  await expect(line(page, /^origin.x to raw.x: direct$/)).toHaveCount(1);
  const rows = (await saved(page, "Save edges as CSV")).toString().split("\r\n");
  expect(rows.filter((row) => row.includes(",removed,"))).toEqual([expect.stringMatching(/,clean,x,.*,report,x,/)]);

  await page.goto(trace("report", { compare: hour(2) }));
  await expect(page.getByLabel("Notices")).toContainText("2 added, 1 removed.");
  await expect(line(page, /^raw to clean: direct$/)).toHaveCount(1);
  await expect(line(page, "clean to report: direct, removed")).toHaveCount(1);
});

test("a window without a run is no change, instants go in order, and a changed edge says what it was", async ({
  page,
  scratch,
}) => {
  const { run, send, trace } = pipeline(scratch, "compare-times");
  await send(
    run("total", { x: "sales.x" }, { how: "sum(x)", sql: "-- the sum" }),
    run("total", { x: ["sales.x", "rates.x"] }, { at: 10, how: "avg(x)", sql: "-- the mean" }),
  );
  for (const start of ["total.x", "total"]) {
    await page.goto(trace(start, { from: hour(3), to: hour(6), compare: hour(1) }));
    await expect(page.getByLabel("Notices")).toContainText("0 added, 0 removed");
    await expect(line(page, /^sales\S* to total\S*: direct$/)).toHaveCount(1);
  }
  await page.goto(trace("total.x", { at: hour(1), compare: hour(12) }));
  await expect(page.getByLabel("Notices")).toContainText(/01:00 UTC to .*12:00 UTC: 1 added, 0 removed, 1 changed/);
  await clickLine(page, "sales.x to total.x: direct, changed");
  await expect(page.getByRole("region", { name: "Transformations" })).toContainText("avg(x)");
  await expect(page.getByRole("region", { name: "What it was" })).toContainText("sum(x)");
  await expect(page.getByRole("figure", { name: "earlier SQL" })).toHaveText("-- the sum");
});

test("changes inside a group are marked on it and in its list", async ({ page, scratch }) => {
  const { run, send, trace } = pipeline(scratch, "compare-group");
  const spokes = Array.from({ length: 14 }, (_, n) => run(`t${n}`, { x: "hub.x" }, { at: n < 4 ? 0 : 5 }));
  await send(...spokes);
  await page.goto(trace("hub.x", { compare: hour(2) }));
  await expect(card(page, "t9").or(card(page, "t4")).first()).toBeAttached();
  await expect(page.locator(".group-card").getByRole("img", { name: "2 added" })).toBeVisible();
  await expect(line(page, "hub.x to 6 more datasets: direct, added")).toHaveCount(1);
  await page.getByRole("button", { name: "6 more datasets" }).click();
  await expect(page.getByLabel("Group details").getByText("edge added")).toHaveCount(2);
});
