import { card, choose, clickLine, daysAgo, expect, idle, line, row, test, url } from "./support/fixtures";
import { CAFE_TOTAL, CUSTOMERS, EMAIL, REVENUE } from "./support/views";

const DIRECT = { ...REVENUE, indirect: "false" };
const REFUNDS = /refunds.amount to orders.net_amount/;

test("an analyst finds a column, follows it and opens an edge, by keyboard alone", async ({ page }) => {
  await page.goto("/");
  await expect(page.getByRole("combobox")).toBeFocused();
  await page.keyboard.type("lifetime_val");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("customer_value.lifetime_value");

  await idle(page);
  await row(page, "dwh.marts.customer_value", "lifetime_value").focus();
  await page.keyboard.press("ArrowLeft");
  await expect(row(page, "dwh.core.orders", "net_amount")).toBeFocused();
  await page.keyboard.press("i");
  await page.getByRole("region", { name: "Edges out" }).getByRole("button", { name: "lifetime_value" }).press("Enter");
  await expect(page.getByLabel("Edge details")).toContainText("sum(o.net_amount)");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("complementary")).toHaveCount(0);

  await page.keyboard.press("/");
  await page.keyboard.type("net_revenue");
  await expect(page.getByRole("option")).toHaveCount(3);
  await page.keyboard.press("ArrowDown");
  const second = await page.getByRole("option").nth(1).locator("small").first().innerText();
  await page.keyboard.press("Enter");
  await expect(page.locator(".trace-header small")).toHaveText(second);
});

test("a trace starts two hops out, says so, and grows card by card", async ({ page }) => {
  await page.goto(url(DIRECT));
  await expect(page.locator(".card")).toHaveCount(3);
  await expect(card(page, "dwh.core.orders")).toContainText("5 other columns");
  await expect(page.getByLabel("Notices")).toContainText("Lineage goes on beyond 1 column");

  await page.getByRole("button", { name: "Expand upstream of orders" }).click();
  await expect(row(page, "dwh.core.order_lines", "amount")).toBeVisible();
  await expect(page.locator(".card")).toHaveCount(5);
  await expect(page.getByRole("button", { name: "Expand upstream of orders" })).toHaveCount(0);
  await page.reload();
  await expect(page.locator(".card")).toHaveCount(5);
  await page.goBack();
  await expect(page.locator(".card")).toHaveCount(3);

  await page.getByRole("button", { name: "Show all hops" }).click();
  await expect(card(page, "shop.public.order_items")).toBeAttached();
  await expect(page.getByText("Lineage goes on")).toHaveCount(0);
});

test("hovering lights a column's whole path, and clicking moves the trace to it", async ({ page }) => {
  await page.goto(url({ ...DIRECT, depth: "3" }));
  await idle(page);
  await row(page, "dwh.core.order_lines", "amount").hover();
  await expect(page.locator('.link-edge[data-highlight="on"]')).toHaveCount(3);
  await expect(row(page, REVENUE.dataset, "net_revenue")).toHaveAttribute("data-highlight", "on");
  await expect(line(page, REFUNDS).locator(".link-edge")).toHaveAttribute("data-highlight", "dim");

  await row(page, "dwh.core.order_lines", "amount").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("order_lines.amount");
  await expect(row(page, "dwh.marts.product_margin", "revenue")).toBeAttached();
  await page.goBack();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("board_kpis.net_revenue");
});

test("opening a panel keeps the user's own zoom", async ({ page }) => {
  await page.goto(url(DIRECT));
  await idle(page);
  await page.getByRole("button", { name: "Zoom in" }).click();
  const start = card(page, REVENUE.dataset);
  await expect.poll(async () => Math.round((await start.boundingBox())?.width ?? 0)).toBe(296);
  const zoomed = await start.boundingBox();
  await page.getByRole("button", { name: "Details" }).click();
  await expect(page.getByLabel("Column details")).toContainText("Who can read it");
  expect(await start.boundingBox()).toEqual(zoomed);
});

test("direction, depth, indirect edges and level each change the graph", async ({ page }) => {
  await page.goto(url({ ...REVENUE, dataset: "dwh.marts.daily_revenue" }));
  const key = line(page, "orders.order_date to daily_revenue.net_revenue: indirect");
  await expect(key.locator(".link-line")).toHaveCSS("stroke-dasharray", "4px, 4px");
  await page.getByRole("switch", { name: "Indirect" }).click();
  await expect(key).toHaveCount(0);
  await expect(line(page, REFUNDS).locator(".link-line")).toHaveCSS("stroke-dasharray", "none");

  await page.getByRole("button", { name: "Upstream", exact: true }).click();
  await expect(card(page, REVENUE.dataset)).toHaveCount(0);
  await choose(page, "Depth", "1 hop");
  await expect(page.locator(".card")).toHaveCount(2);

  await page.getByRole("button", { name: "Datasets" }).click();
  await expect(page.locator(".row")).toHaveCount(0);
  await clickLine(page, "orders to daily_revenue");
  await expect(page.getByRole("figure", { name: "SQL" })).toContainText("sum(o.net_amount)");
  await page.getByRole("button", { name: "Columns", exact: true }).click();
  await expect(page.locator(".row")).toHaveCount(2);
});

test("time can be a preset, a window or an instant", async ({ page }) => {
  const input = (days: number) => daysAgo(days).slice(0, 16);
  await page.goto(url({ ...DIRECT, depth: "3" }));
  await expect(line(page, REFUNDS)).toHaveCount(1);

  await page.getByRole("button", { name: "Time: Now" }).click();
  await page.getByLabel("As of").fill(input(8));
  await page.getByRole("button", { name: "Set instant" }).click();
  await expect(page.locator(".card")).toHaveCount(4);
  await expect(line(page, REFUNDS)).toHaveCount(0);

  await choose(page, "Time", "Last 7 days");
  await expect(line(page, REFUNDS)).toHaveCount(1);

  await page.getByRole("button", { name: "Time: Last 7 days" }).click();
  await page.getByLabel("Window from").fill(input(200));
  await page.getByLabel("Window until").fill(input(100));
  await page.getByRole("button", { name: "Set window" }).click();
  await expect(page.locator(".card")).toHaveCount(1);
  await expect(page.getByLabel("Notices")).toContainText("Upstream: There is no lineage at the time asked for");
});

test("a comparison marks added, removed and changed edges", async ({ page }) => {
  await page.goto(url({ ...DIRECT, depth: "3" }));
  await choose(page, "Comparison", "With 7 days ago");
  await expect(line(page, "refunds.amount to orders.net_amount: direct, added")).toHaveCount(1);
  await expect(line(page, "order_lines.amount to orders.net_amount: direct, changed")).toHaveCount(1);
  await expect(page.getByLabel("Notices")).toContainText("1 added, 0 removed, 1 changed");

  await page.goto(url({ ...DIRECT, depth: "3", at: daysAgo(7), compare: daysAgo(0) }));
  await clickLine(page, "refunds.amount to orders.net_amount: direct, added");
  await expect(page.getByRole("region", { name: "Transformations" })).toContainText("r.amount");

  await page.goto(url({ ...REVENUE, level: "dataset", depth: "3", compare: daysAgo(7) }));
  await expect(line(page, /refunds to \S*orders: direct, added/)).toHaveCount(1);
});

test("an edge shows its transformation, job, SQL and runs", async ({ page }) => {
  await page.goto(url({ ...REVENUE, dataset: "dwh.marts.customer_value", field: "email_hash", indirect: "false" }));
  await clickLine(page, "customers.email to customer_value.email_hash: direct, masking");
  const panel = page.getByLabel("Edge details");
  await expect(panel).toContainText("Masks the value");
  await expect(panel.getByRole("region", { name: "Transformations" })).toContainText("sha256(c.email)");
  await expect(panel.getByRole("figure", { name: "SQL" })).toContainText(/group by/i);
  await expect(panel.getByRole("region", { name: "Latest runs" }).getByRole("listitem")).toHaveCount(5);
  await panel.getByRole("link", { name: "marts.customer_value" }).click();
  await expect(page.getByRole("table", { name: "Runs" })).toContainText("Complete");
});

test("an edge through a recipe shows its steps in order", async ({ page }) => {
  await page.goto(url({ ...CAFE_TOTAL, indirect: "false" }));
  await clickLine(page, "uploads/cafe_orders.body to wholesale.cafe_orders.total");
  const steps = page.getByRole("region", { name: "Steps inside the job" }).getByRole("listitem");
  await expect(steps).toContainText([/read/i, "parse-as-csv", /writ/i]);
});

test("a card shows the dataset's schema, tags, owners, aliases, source and grants", async ({ page }) => {
  const panel = page.getByLabel("Dataset details");
  async function open(view: { namespace: string; dataset: string }) {
    await page.goto(url({ ...view, depth: "1" }));
    await card(page, view.dataset).locator(".card-header").click();
  }
  await open({ namespace: "hive://metastore:9083", dataset: "raw.orders" });
  await expect(panel).toContainText("raw/orders in s3://fernhill-lake");
  await open(CUSTOMERS);
  await expect(panel).toContainText("team:analytics");
  await expect(panel.getByRole("region", { name: "Grants" })).toContainText(/auditor\s*select\s*some rows/);
  await open({ namespace: EMAIL.namespace, dataset: EMAIL.dataset });
  await expect(panel.getByRole("link", { name: "shop", exact: true })).toBeVisible();
  await expect(panel.getByRole("listitem").filter({ hasText: /^email/ })).toContainText("pii");
  await panel.getByRole("link", { name: "email", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("customers.email");
});

test("people add and remove a column's tags and properties", async ({ page }) => {
  await page.goto(url({ ...REVENUE, field: "average_order" }));
  await row(page, REVENUE.dataset, "average_order").click();
  const items = (name: string) => page.getByRole("region", { name }).getByRole("listitem");
  const [tags, properties] = [items("Tags"), items("Properties")];
  await page.getByLabel("New tag").fill("audited");
  await page.keyboard.press("Enter");
  await expect(tags).toHaveText(["audited"]);
  await page.getByLabel("Property", { exact: true }).fill("steward");
  await page.getByLabel("Value", { exact: true }).fill("finance");
  await page.keyboard.press("Enter");
  await expect(properties).toHaveText(["stewardfinance"]);

  await page.reload();
  await page.getByRole("button", { name: "Remove the tag audited" }).click();
  await expect(tags).toHaveCount(0);
  await page.getByRole("button", { name: "Remove the property steward" }).click();
  await expect(properties).toHaveCount(0);
});

test("a misspelt column offers the right one, and a lost connection can be retried", async ({ page, context }) => {
  await page.goto(url({ ...REVENUE, field: "net_revenu" }));
  await page.getByRole("alert").getByRole("link", { name: "net_revenue" }).first().click();
  await expect(row(page, REVENUE.dataset, "net_revenue")).toBeVisible();

  await context.setOffline(true);
  await choose(page, "Depth", "1 hop");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await context.setOffline(false);
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.locator(".card")).toHaveCount(2);
});
