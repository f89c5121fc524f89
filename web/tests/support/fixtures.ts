import { readFile } from "node:fs/promises";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { type Server, serve } from "./server";

export { expect };

export const test = base.extend<{ emptyServer: Server }, { scratch: Server }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  baseURL: ({}, use) => use(process.env.DEMO_URL),

  /** Every test also fails on a script error, a breach of the security policy, or a request to another origin. */
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    page.on("request", (request) => {
      const foreign = !request.isNavigationRequest() && new URL(request.url()).origin !== new URL(page.url()).origin;
      if (foreign && !request.url().startsWith("data:")) faults.push(`Asked for ${request.url()}`);
    });
    await use(page);
    expect(faults).toEqual([]);
  },

  // biome-ignore lint/correctness/noEmptyPattern: as above
  emptyServer: ({}, use) => withServer(use),
  // biome-ignore lint/correctness/noEmptyPattern: as above
  scratch: [({}, use) => withServer(use), { scope: "worker", timeout: 120_000 }],
});

async function withServer(use: (server: Server) => Promise<void>) {
  const server = await serve();
  await use(server);
  await server.stop();
}

export function url(view: Record<string, string>, server = ""): string {
  return `${server}/?${new URLSearchParams(view)}`;
}

export function daysAgo(days: number): string {
  return new Date(Date.now() - days * 86_400_000).toISOString();
}

export function tableRows(page: Page, table: string, text?: string | RegExp): Locator {
  return page.getByRole("table", { name: table }).locator("tbody tr").filter({ hasText: text });
}

export function section(page: Page, title: string): Locator {
  return page.getByRole("region", { name: title, exact: true });
}

export async function openSection(page: Page, name: string) {
  await page.getByLabel("Sections").getByRole("link", { name }).click();
}

export function card(page: Page, dataset: string): Locator {
  return page.getByRole("group", { name: dataset, exact: true });
}

export function row(page: Page, dataset: string, column: string): Locator {
  return card(page, dataset).locator(".row", { has: page.getByText(column, { exact: true }) });
}

/** Lines are named like `orders.amount to revenue.total: direct, masking`. */
export function line(page: Page, name: string | RegExp): Locator {
  return page.getByLabel("Lineage graph").getByRole("img", { name });
}

/** The canvas may be fitted again between aiming and clicking, so this tries until the line is the one chosen. */
export async function clickLine(page: Page, name: string | RegExp) {
  await expect(async () => {
    await aimAndClick(page, name);
    await expect(line(page, name).locator(".link-edge")).toHaveAttribute("data-selected", "true", { timeout: 5_000 });
  }).toPass({ timeout: 60_000 });
}

/** Clicks where the line itself is on top: the middle of its box may be empty, or under another line. */
async function aimAndClick(page: Page, name: string | RegExp) {
  await expect(page.locator(".canvas")).toHaveAttribute("data-placed", "true");
  const spot = await line(page, name)
    .locator(".link-reach")
    .evaluate((path: SVGPathElement) =>
      [0.5, 0.3, 0.7, 0.15, 0.85]
        .map((part) => path.getPointAtLength(path.getTotalLength() * part).matrixTransform(path.getScreenCTM() ?? {}))
        .map(({ x, y }) => ({ x, y }))
        .find(({ x, y }) => path.parentElement?.contains(document.elementFromPoint(x, y))),
    );
  if (!spot) throw new Error(`The line ${name} cannot be reached with the pointer`);
  await page.mouse.click(spot.x, spot.y);
}

/** GraphiQL shows its button before its editors have loaded, and until then ignores it. */
export async function executeQuery(page: Page) {
  await expect(page.locator(".graphiql-query-editor .CodeMirror")).toBeVisible();
  await expect(page.locator(".result-window .CodeMirror")).toBeVisible();
  await page.getByRole("button", { name: /Execute query/ }).click();
}

export async function choose(page: Page, menu: string, item: string) {
  await page.getByRole("button", { name: new RegExp(`^${menu}:`) }).click();
  await page.locator(".menu").getByRole("button", { name: item, exact: true }).click();
}

export async function idle(page: Page) {
  await expect(page.locator("main > *").first()).toBeVisible();
  await expect(page.locator('.spin, [aria-busy="true"], [data-placed="false"]')).toHaveCount(0);
}

export async function saved(page: Page, item: string): Promise<Buffer> {
  const download = page.waitForEvent("download");
  await choose(page, "This view", item);
  return readFile(await (await download).path());
}

export async function copied(page: Page, language: string): Promise<string> {
  await choose(page, "This view", `Copy as ${language}`);
  await expect(page.getByRole("dialog", { name: `Copied as ${language}` })).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Every rule in the light theme. Only colours differ in the dark one. */
export async function expectAccessible(page: Page) {
  await page.mouse.move(0, 0);
  const axe = () => new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
  const light = await axe().analyze();
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  const dark = await axe().withRules("color-contrast").analyze();
  const serious = [...light.violations, ...dark.violations]
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  expect(serious).toEqual([]);
}
