import { derived, write } from "./support/events";
import { card, expect, idle, line, row, saved, test, url } from "./support/fixtures";
import { pipeline } from "./support/pipeline";
import { send } from "./support/server";
import { REVENUE } from "./support/views";

test("a hub's group is in view, its filter finds what is not loaded, and Draw brings the parent", async ({
  page,
  scratch,
}) => {
  const { run, send, trace } = pipeline(scratch, "hub");
  const spokes = Array.from({ length: 40 }, (_, n) => run(`t${n}`, { a: "hub.x", b: "hub.x" }));
  await send(...spokes, ...Array.from({ length: 12 }, (_, n) => run(`far${n}`, { a: `t${n + 28}.a` })));
  await page.goto(trace("hub.x", { limit: "30" }));
  await expect(page.locator(".group-card")).toBeInViewport({ ratio: 0.99 });
  await expect(card(page, "hub")).toBeInViewport({ ratio: 0.99 });

  await page.locator(".group-card").getByRole("button").click();
  await page.getByLabel("Filter columns").fill("far11");
  await page.getByRole("region", { name: "Not loaded yet" }).getByRole("button", { name: "Draw far11.a" }).click();
  await expect(line(page, "t39.a to far11.a")).toHaveCount(1);
  await expect(line(page, "hub.x to t39.a")).toHaveCount(1);
  await expect(card(page, "far11")).toBeInViewport();

  await page.goto(trace("hub.x", { limit: "30" }));
  await page.getByRole("button", { name: "Expand downstream of hub" }).click();
  await expect(page.locator(".summary")).toHaveText("93 columns in 53 datasets, 92 edges");
  await expect(page.getByLabel("Group details")).toContainText("32 more datasets");

  await page.getByRole("button", { name: "4 more datasets" }).press("Enter");
  const draw = page.getByRole("button", { name: /^Draw far/ }).first();
  const table = (await draw.getAttribute("aria-label"))?.slice("Draw ".length);
  await draw.click();
  await expect(line(page, new RegExp(`^t\\d+.a to ${table}`))).toHaveCount(1);
});

test("exports of part of a trace say so, and the CSV can have it all", async ({ page, scratch }) => {
  const { run, send, trace } = pipeline(scratch, "partial");
  await send(...[0, 1, 2, 3].map((n) => run(`t${n + 1}`, { x: `t${n}.x` })));
  await page.goto(trace("t4.x"));
  async function file(item: string) {
    const download = page.waitForEvent("download");
    const lines = (await saved(page, item)).toString().trim().split("\r\n");
    return { name: (await download).suggestedFilename(), lines };
  }
  const part = await file("Save edges as CSV");
  expect(part.name).toBe("t4.x-lineage-partial.csv");
  expect(part.lines).toHaveLength(3);
  expect(part.lines[2]).toMatch(/,true,false,incomplete: lineage goes on beyond 1 column$/);
  const whole = await file("Save all hops as CSV");
  expect(whole.name).toBe("t4.x-lineage.csv");
  expect(whole.lines.slice(1).map((text) => text.split(",").at(-1))).toEqual(Array(4).fill("complete"));
  const picture = await file("Save as SVG");
  expect(picture.name).toBe("t4.x-lineage-partial.svg");
  expect(picture.lines.join()).toContain("This picture is incomplete");
});

test("names that differ only at the end, in the middle or by namespace look different", async ({ page, scratch }) => {
  const long = "customer_revenue_by_region_and_channel";
  const source = { namespace: "alike", name: "source" };
  const columns = [`${long}_gross`, `${long}_net`];
  const tables = [
    { namespace: "alike", name: `mart.${long}_weekly` },
    { namespace: "alike", name: `mart.${long}_monthly` },
    { namespace: "alike", name: `${long}_eu_${long}` },
    { namespace: "alike", name: `${long}_us_${long}` },
    { namespace: "postgres://warehouse-eu.internal.example.com:5432", name: "shop.orders" },
    { namespace: "postgres://warehouse-us.internal.example.com:5432", name: "shop.orders" },
  ];
  const outputs = tables.map((table) => ({ ...table, facets: derived(columns, { ...source, field: "x" }) }));
  await send(scratch.url, [write({ job: source, inputs: [source], outputs })]);
  await page.goto(url({ namespace: "alike", dataset: "source", field: "x" }, scratch.url));
  await expect(row(page, "source", "x")).toBeAttached();
  await idle(page);
  expect(new Set(await page.locator(".card-header .two-lines").allTextContents()).size).toBe(7);
  const texts = page.locator(".card :is(strong, small, .row-name)");
  expect(await texts.evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length)).toBe(0);
  const [shown, svg] = [await texts.allTextContents(), (await saved(page, "Save as SVG")).toString()];
  for (const part of ["weekly", "monthly", "_eu_", "_us_", "-eu", "-us", "_gross", "_net"])
    expect(shown.join()).toContain(part);
  for (const text of shown) expect(svg).toContain(`>${text}<`);
});

test("on a phone the graph has half the screen, and a panel its whole width", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await page.goto(url(REVENUE));
  await idle(page);
  await expect(card(page, REVENUE.dataset)).toBeInViewport({ ratio: 0.99 });
  await expect(page.getByRole("button", { name: "Time: Now" })).toBeInViewport({ ratio: 0.99 });
  expect((await page.locator(".stage").boundingBox())?.height).toBeGreaterThan(390);
  await page.getByRole("button", { name: "Details" }).click();
  expect((await page.getByLabel("Column details").boundingBox())?.width).toBe(390);
  expect(await page.locator("main").evaluate((main) => main.scrollWidth)).toBe(390);
});
