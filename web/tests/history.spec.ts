import { defined, march, namesIn, ran, schema } from "./support/catalogue";
import { choose, expect, idle, section, tableRows, test, url } from "./support/fixtures";
import { send } from "./support/server";

test("a failed parent leads to the task that failed, its stack trace and what it was to write", async ({
  page,
  scratch,
}) => {
  const named = namesIn("nightly");
  const dag = ran(march(1, "10:05:00"), { job: named("dag"), inputs: [], outputs: [] }, "FAIL");
  const parent = { run: { runId: dag.run.runId }, job: dag.job };
  const errorMessage = { message: "disk full", stackTrace: 'File "load.py", line 7\nOSError: disk full' };
  const input = { ...named("staged"), inputFacets: { inputStatistics: { rowCount: 1234, size: 2_500_000 } } };
  await send(scratch.url, [
    dag,
    ran(march(1), { job: named("dag.extract"), inputs: [], outputs: [named("staged")], runFacets: { parent } }),
    ran(
      march(1, "10:04:00"),
      { job: named("dag.load"), inputs: [input], outputs: [named("loaded")], runFacets: { parent, errorMessage } },
      "FAIL",
    ),
  ]);
  await page.goto(url({ page: "job", namespace: "nightly", job: "dag" }, scratch.url));
  await page.getByRole("link", { name: "1 Mar 2026, 10:05" }).click();
  await expect(tableRows(page, "Child runs")).toHaveText([/^Faileddag.loaddisk full/, /^Completedag.extract/]);
  await page.getByRole("link", { name: "dag.load" }).click();
  await expect(page.getByRole("figure", { name: "stack trace" })).toContainText('File "load.py", line 7');
  await expect(section(page, "Read")).toContainText(/staged.*1,2342.5 MB/s);
  await expect(section(page, "Was to write")).toContainText("loaded");

  const silent = { run: { runId: crypto.randomUUID() }, job: named("scheduler") };
  const orphan = ran(march(2), { job: named("task"), inputs: [], outputs: [], runFacets: { parent: silent } });
  await send(scratch.url, [orphan]);
  await page.goto(url({ page: "run", run: orphan.run.runId }, scratch.url));
  await page.getByRole("link", { name: "scheduler" }).click();
  await expect(page.getByRole("heading", { name: "scheduler" })).toBeVisible();

  await page.goto(url({ page: "run", run: "nonesuch" }, scratch.url));
  await expect(page.getByRole("heading", { name: "No such run" })).toBeVisible();
});

test("a timeline charts each run's own rows, with assertions, failures and changes", async ({ page, scratch }) => {
  const named = namesIn("timeline");
  const load = (day: number, rowCount: number, state?: string) => {
    const outputs = [{ ...named("sales"), outputFacets: { outputStatistics: { rowCount } } }];
    return ran(march(day), { job: named("load"), inputs: [], outputs }, state);
  };
  const check = (day: number, success: boolean) => {
    const dataQualityAssertions = { assertions: [{ assertion: "not_null", column: "id", success }] };
    const inputs = [{ ...named("sales"), inputFacets: { dataQualityAssertions } }];
    return ran(march(day, "11:00:00"), { job: named("check"), inputs, outputs: [] });
  };
  await send(scratch.url, [
    defined(named("sales"), schema("id"), march(1, "09:00:00")),
    load(1, 400),
    check(1, true),
    load(2, 200),
    defined(named("sales"), schema("id", "coupon"), march(2, "10:30:00")),
    check(2, false),
    load(3, 0, "FAIL"),
  ]);
  const timeline = { page: "timeline", namespace: "timeline", dataset: "sales" };
  await page.goto(url(timeline, scratch.url));
  const bars = page.locator(".bar");
  await expect(bars).toHaveCount(3);
  const [failed, half, whole] = await bars.evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().height));
  expect([failed, (whole ?? 0) / (half ?? 0)]).toEqual([2, 2]);
  await page.getByText("As a table").click();
  await expect(tableRows(page, "Rows for each run")).toHaveText([/Failed0$/, /Complete200$/, /Complete400$/]);
  await expect(tableRows(page, "Assertions")).toHaveText([/^not_nullidFailed.*1 of 2$/]);
  await expect(tableRows(page, "Changes")).toContainText(["Run failed", "Assertion failed", "Column added"]);
  await page.getByRole("button", { name: "Schema" }).click();
  await expect(tableRows(page, "Changes")).toHaveText([/coupon/]);

  await page.goto(url({ ...timeline, at: march(1, "12:00:00") }, scratch.url));
  await expect(bars).toHaveCount(1);
  await expect(tableRows(page, "Assertions")).toHaveText([/Passed.*1 of 1$/]);
  await expect(page.getByRole("heading", { name: "No changes in this time" })).toBeVisible();
});

test("the demo's incident is found from the home page, with its reason, path and owners", async ({ page }) => {
  await page.goto("/");
  await section(page, "Latest problems")
    .getByRole("link", { name: /board_kpis.net_revenue/ })
    .click();
  const causes = page.getByRole("list", { name: "Causes" }).getByRole("listitem");
  const retyped = causes.filter({ has: page.getByText("Type changed", { exact: true }) });
  await expect(retyped.locator(".rank")).toHaveText(/^[1-3]$/);
  await expect(retyped).toContainText(/order_items.discount_cents.*VARCHAR/);
  await expect(retyped.locator(".facts")).toContainText(/Path.*discount_cents.*board_kpis.net_revenueOwnersteam:/);
  await expect(page.getByLabel("Completeness")).toContainText("Complete");

  await choose(page, "Column", "month");
  await idle(page);
  await expect(retyped).toHaveCount(0);

  await page.goto(url({ page: "changes", kind: "problems", q: "raw.order_items" }));
  await tableRows(page, "Changes", "Volume changed")
    .getByRole("link", { name: /raw.order_items/ })
    .click();
  await expect(page.locator('.bar[data-tone="warn"]').first()).toBeVisible();
});
