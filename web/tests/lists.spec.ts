import { defined, grant, march, namesIn, ran, schema, tagged } from "./support/catalogue";
import { derived, write } from "./support/events";
import { choose, expect, idle, openSection, section, tableRows, test, url } from "./support/fixtures";
import { send } from "./support/server";

test("2,000 datasets are paged, counted and filtered by the server, and Back keeps the place", async ({
  page,
  context,
  scratch,
}) => {
  const named = namesIn("many");
  const inputs = Array.from({ length: 2000 }, (_, n) => named(`shop.table_${String(n).padStart(4, "0")}`));
  await send(scratch.url, [ran(march(1), { job: named("reads everything"), inputs, outputs: [] })]);
  const rows = tableRows(page, "Datasets");
  await page.goto(url({ page: "datasets", namespace: "many" }, scratch.url));
  await expect(page.locator(".total")).toHaveText("2,000 datasets");
  await expect(rows).toHaveCount(100);

  await context.setOffline(true);
  await page.getByRole("button", { name: "Load more" }).click();
  await expect(page.getByRole("alert")).toContainText("The next page did not load");
  await expect(rows).toHaveCount(100);
  await context.setOffline(false);
  await page.getByRole("button", { name: "Load more" }).click();
  await expect(rows).toHaveCount(200);

  const far = page.getByRole("link", { name: "shop.table_0150", exact: true });
  await far.click();
  await expect(page.getByRole("heading", { name: "shop.table_0150" })).toBeInViewport();
  await page.goBack();
  await expect(far).toBeInViewport();

  await page.getByLabel("Filter datasets").pressSequentially("1999 SHOP");
  await expect(rows).toHaveText([/table_1999/]);
  await page.reload();
  await expect(page.locator(".total")).toHaveText("1 dataset");
  await page.getByLabel("Filter datasets").fill("nonesuch");
  await expect(page.getByRole("heading", { name: "No dataset matches “nonesuch”" })).toBeVisible();

  await page.getByRole("combobox").fill("shop.table_00");
  await expect(page.getByRole("option")).toHaveCount(21);
  await page.getByRole("option", { name: "Show more results" }).click();
  await expect(page.getByRole("option")).toHaveCount(41);
});

test("jobs, runs and exposures have a text filter and a total", async ({ page }) => {
  for (const [list, noun, text] of [
    ["Jobs", "job", "margin"],
    ["Runs", "run", "margin"],
    ["Exposures", "exposure", "newsletter"],
  ] as const) {
    await page.goto(url({ page: `${noun}s` }));
    const total = async () => Number((await page.locator(".total").innerText()).replace(/\D/g, ""));
    await expect.poll(total).toBeGreaterThan(0);
    const all = await total();
    await page.getByLabel(`Filter ${noun}s`).fill(text);
    await expect(page).toHaveURL(/q=/);
    await idle(page);
    expect(await total()).toBeLessThan(all);
    await expect(tableRows(page, list, text)).toHaveCount(await total());
  }
});

test("datasets of the same name are told apart, and folded chips open", async ({ page, scratch }) => {
  const [eu, us] = [namesIn("twins-eu"), namesIn("twins-us")];
  const inputs = [eu("sales.orders"), eu("returns.orders"), us("sales.orders")];
  const columns = [..."abcdefghij"];
  const facets = {
    ...schema(...columns),
    ...tagged(grant("twin", Object.fromEntries(columns.map((c) => [c, "visible"])))),
  };
  await send(scratch.url, [
    ...inputs.map((dataset) => defined(dataset, facets)),
    write({ job: eu("twins"), inputs, outputs: [] }),
  ]);
  await page.goto(url({ page: "runs", q: "twins" }, scratch.url));
  const chips = tableRows(page, "Runs").locator(".chip");
  await expect(chips).toHaveCount(3);
  expect((await chips.allInnerTexts()).sort()).toEqual([
    "returns.orders",
    "sales.orders (twins-eu)",
    "sales.orders (twins-us)",
  ]);

  await page.goto(url({ page: "roles", role: "twin" }, scratch.url));
  const american = tableRows(page, "Grants of twin", "twins-us");
  await expect(american.locator(".chip")).toHaveCount(6);
  await american.getByRole("button", { name: "and 4 more" }).click();
  await expect(american.locator(".chip")).toHaveText(columns);
});

test("search finds tags, words in any order and run ids, says why, and sees new events", async ({ page, scratch }) => {
  const named = namesIn("finding");
  const tags = tagged([{ key: "biometric", value: "true", field: "iris_scan" }]);
  const run = write({ job: named("scanner"), inputs: [], outputs: [named("gate_visitors")] });
  await send(scratch.url, [defined(named("gate_visitors"), { ...schema("iris_scan"), ...tags }), run]);
  await page.goto(scratch.url);
  const [search, options] = [page.getByRole("combobox"), page.getByRole("option")];
  await search.fill("biometric");
  await expect(options).toHaveText([/iris_scan.*Matches tag biometric/]);
  await search.fill("gate_visitors scan iris");
  await expect(options.first().locator("mark")).toHaveText(["iris", "scan", "gate_visitors"]);

  await search.fill("latecomer");
  await expect(page.getByText("Nothing matches “latecomer”")).toBeVisible();
  await search.blur();
  await send(scratch.url, [defined(named("latecomer"), {})]);
  await search.focus();
  await expect(options).toHaveText([/latecomer/]);

  await search.fill(run.run.runId);
  await search.press("Enter");
  await expect(page.getByRole("heading", { name: "scanner" })).toBeVisible();
});

test("exposures: certain and possible, by dataset, a misspelt role, and after a new event", async ({
  page,
  scratch,
}) => {
  const named = namesIn("leaks");
  const copy = (name: string, subtype: string) => [
    defined(named(name), { ...schema("salary"), ...tagged(grant("intern", { salary: "visible" })) }),
    write({
      job: named(name),
      inputs: [named("staff")],
      outputs: [
        {
          ...named(name),
          facets: derived(["salary"], {
            ...named("staff"),
            field: "salary",
            transformations: [{ type: "DIRECT", subtype }],
          }),
        },
      ],
    }),
  ];
  const staff = defined(named("staff"), { ...schema("salary"), ...tagged(grant("intern", { salary: "masked" })) });
  await send(scratch.url, [staff, ...copy("payslips", "IDENTITY")]);
  const rows = tableRows(page, "Exposures");
  await page.goto(url({ page: "exposures", role: "intern" }, scratch.url));
  await expect(rows).toHaveText([/^Certain.*payslips/]);

  await openSection(page, "Sources");
  await send(scratch.url, copy("summary", "AGGREGATION"));
  await page.goBack();
  await expect(tableRows(page, "Exposures", "summary").locator("[data-doubtful]")).toHaveText("Possible");

  await page.getByRole("button", { name: /^Dataset:/ }).click();
  await page.getByLabel("Find a dataset").fill("leaks summary");
  // The menu shrinks once it is filtered, and a click aimed before that would land outside it.
  await expect(page.locator(".menu-item")).toHaveText(["All datasets", "summaryleaks"]);
  await page.getByRole("button", { name: "summary leaks" }).click();
  await expect(rows).toHaveText([/summary/]);

  await page.goto(url({ page: "exposures", role: "Intern" }, scratch.url));
  await expect(page.getByRole("alert")).toContainText(/No such role.*intern/);
  await page.goto(url({ page: "roles", role: "Intern" }, scratch.url));
  await expect(page.getByRole("alert")).toContainText("No such role");
});

test("coverage ranks the gaps by what lies behind them", async ({ page, scratch }) => {
  const named = namesIn("gaps");
  const step = (from: string, to: string, facets = {}) =>
    write({
      job: named(`makes ${to}`),
      inputs: [named(from)],
      outputs: [{ ...named(to), facets: { ...schema("x"), ...facets } }],
    });
  await send(scratch.url, [
    step("origin", "a_leaf"),
    step("origin", "trunk"),
    step("trunk", "branch", derived(["x"], { ...named("trunk"), field: "x" })),
  ]);
  await page.goto(url({ page: "coverage" }, scratch.url));
  await choose(page, "Namespace", "gaps");
  await expect(tableRows(page, "Gaps")).toHaveText([/^2 datasets.*trunk.*No column lineage/, /^1 dataset.*a_leaf/]);
  await expect(section(page, "By namespace").locator("tbody tr")).toHaveText([/^gaps.*33%1 of 3/]);
});

test("coverage says why the demo's generated id lowers a share although there is no gap", async ({ page }) => {
  await page.goto(url({ page: "coverage", namespace: "postgres://warehouse:5432" }));
  await expect(section(page, "Gaps")).toContainText(/No gaps found.*other blind spots/);
  await expect(tableRows(page, "Coverage by namespace")).toHaveText([/98%77 of 78/]);
  await expect(section(page, "By namespace")).toContainText("a generated id, lowers the share");
});

test("a dataset shows its aliases, partitions, writers and readers", async ({ page, scratch }) => {
  const lake = namesIn("s3://partitioned");
  const symlinks = { identifiers: [{ namespace: "hive://metastore", name: "web.clicks", type: "TABLE" }] };
  await send(scratch.url, [
    ...[1, 2].map((day) =>
      ran(march(day), {
        job: lake("loader"),
        inputs: [lake("log")],
        outputs: [{ ...lake(`clicks/dt=2026-03-0${day}`), facets: { symlinks } }],
      }),
    ),
    ran(march(3), { job: lake("counter"), inputs: [lake("clicks")], outputs: [lake("counts")] }),
  ]);
  const dataset = { page: "dataset", namespace: "hive://metastore", dataset: "web.clicks" };
  await page.goto(url(dataset, scratch.url));
  const fact = (name: string) => page.locator(".facts > div", { hasText: name }).locator("dd");
  await expect(fact("Also known as")).toHaveText("clicks in s3://partitioned");
  await expect(fact("Written by")).toHaveText("loader");
  await expect(fact("Read by")).toHaveText("counter");
  await expect(tableRows(page, "Partitions")).toHaveText([/dt=2026-03-02/, /dt=2026-03-01/]);
  await page.goto(url({ ...dataset, at: march(1, "12:00:00") }, scratch.url));
  await expect(tableRows(page, "Partitions")).toHaveText([/dt=2026-03-01/]);
});
