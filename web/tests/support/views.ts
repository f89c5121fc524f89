/** Places in the demo, and a tour of every view for the accessibility test and the screenshots. */

import { expect, type Page } from "@playwright/test";
import { card, choose, clickLine, daysAgo, executeQuery, url } from "./fixtures";

const WAREHOUSE = "postgres://warehouse:5432";
export const REVENUE = { namespace: WAREHOUSE, dataset: "dwh.reports.board_kpis", field: "net_revenue" };
export const CUSTOMERS = { namespace: "acl://prod", dataset: "portal.sales.customers" };
export const EMAIL = { namespace: "postgres://shop-db:5432", dataset: "shop.public.customers", field: "email" };
export const CAFE_TOTAL = { namespace: WAREHOUSE, dataset: "dwh.wholesale.cafe_orders", field: "total" };

type Step = (page: Page) => Promise<unknown>;

export const TOUR: [name: string, address: string, step?: Step][] = [
  ["home", "/"],
  [
    "search",
    "/",
    async (page) => {
      await page.getByRole("combobox").fill("revenue");
      await expect(page.getByRole("option").first()).toBeVisible();
    },
  ],
  ["trace", url({ namespace: WAREHOUSE, dataset: "dwh.core.orders", field: "net_amount" })],
  ["whole-trace", url({ ...REVENUE, depth: "0", indirect: "false" })],
  ["as-role", url({ ...EMAIL, depth: "0", indirect: "false", role: "analyst" })],
  ["comparison", url({ ...REVENUE, depth: "3", indirect: "false", compare: daysAgo(7) })],
  ["datasets-level", url({ ...REVENUE, level: "dataset", depth: "0" })],
  ["time-menu", url(REVENUE), (page) => page.getByRole("button", { name: /^Time:/ }).click()],
  ["edge", url({ ...REVENUE, indirect: "false" }), (page) => clickLine(page, /to board_kpis.net_revenue/)],
  ["steps", url({ ...CAFE_TOTAL, indirect: "false" }), (page) => clickLine(page, /cafe_orders.total/)],
  [
    "card",
    url({ ...CUSTOMERS, field: "email", indirect: "false", role: "analyst" }),
    (page) => card(page, CUSTOMERS.dataset).locator(".card-header").click(),
  ],
  ["column", url({ ...CUSTOMERS, field: "email" }), (page) => page.getByRole("button", { name: "Details" }).click()],
  ["copy", url(REVENUE), (page) => choose(page, "This view", "Copy as GraphQL")],
  ["not-found", url({ ...REVENUE, field: "net_revenu" })],
  ["datasets", url({ page: "datasets" })],
  ["matrix", url({ page: "dataset", ...CUSTOMERS })],
  ["roles", url({ page: "roles" })],
  ["exposures", url({ page: "exposures" })],
  ["exposure", url({ page: "exposures" }), (page) => page.getByRole("link", { name: "Show the path" }).last().click()],
  ["sources", url({ page: "sources" })],
  ["jobs", url({ page: "jobs" })],
  ["job", url({ page: "job", namespace: "dbt", job: "marts.product_margin" })],
  ["runs", url({ page: "runs" })],
  ["run", url({ page: "runs", state: "FAIL" }), (page) => page.getByTitle("Open the run").first().click()],
  ["changes", url({ page: "changes" })],
  ["timeline", url({ page: "timeline", namespace: WAREHOUSE, dataset: "dwh.core.order_lines" })],
  ["causes", url({ page: "causes", ...REVENUE })],
  ["coverage", url({ page: "coverage" })],
  [
    "graphiql",
    "/graphiql",
    async (page) => {
      await executeQuery(page);
      await expect(page.getByRole("region", { name: "Result Window" })).toContainText("fieldLineage");
    },
  ],
];
