import { EXAMPLES } from "../src/graphiql/examples";
import { copied, daysAgo, executeQuery, expect, saved, test, url } from "./support/fixtures";
import { graphql } from "./support/server";
import { REVENUE } from "./support/views";

const VIEW = { ...REVENUE, indirect: "false", role: "finance" };

test("the graph saves as CSV, SVG and PNG", async ({ page }) => {
  await page.goto(url(VIEW));
  const [headings, ...edges] = (await saved(page, "Save edges as CSV")).toString().trim().split("\r\n");
  expect(headings).toMatch(/^source_namespace,source_dataset,source_field,source_visibility,target_namespace/);
  expect(edges).toHaveLength(2);
  expect(edges[0]).toContain("dwh.marts.daily_revenue,net_revenue,UNKNOWN,postgres://warehouse:5432,dwh.reports");

  const svg = (await saved(page, "Save as SVG")).toString();
  for (const text of ["Lineage of board_kpis.net_revenue", ">net_amount<", "as finance", "Lineage goes on"]) {
    expect(svg).toContain(text);
  }

  const png = await saved(page, "Save as PNG");
  const picture = await page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const colours = new Set(new Uint32Array(context?.getImageData(0, 0, image.width, image.height).data.buffer ?? []));
    return { width: image.width, colours: colours.size };
  }, Array.from(png));
  expect(picture.width).toBe(2 * Number(svg.match(/width="(\d+)"/)?.[1]));
  expect(picture.colours).toBeGreaterThan(100);
});

test("the copied GraphQL gives the graph on screen", async ({ page, baseURL }) => {
  await page.goto(url({ ...VIEW, depth: "3", compare: daysAgo(7) }));
  const { upstream } = await graphql(String(baseURL), await copied(page, "GraphQL"));
  await expect(page.locator(".row")).toHaveCount(upstream.nodes.length);
  await expect(page.locator(".react-flow__edge")).toHaveCount(
    [upstream.added, upstream.changed, upstream.unchanged].flat().length,
  );
  expect(upstream.added).toHaveLength(1);
});

test("each of GraphiQL's examples finds something in the demo", async ({ page }) => {
  await page.goto("/graphiql");
  const tabs = page.locator(".graphiql-tab-button");
  await expect(tabs).toHaveCount(EXAMPLES.length);
  for (const tab of await tabs.all()) {
    await tab.click();
    const response = page.waitForResponse(
      (it) => !it.request().postData()?.includes("__schema") && it.url().endsWith("/graphql"),
    );
    await executeQuery(page);
    const { data, errors } = await (await response).json();
    expect(errors).toBeUndefined();
    expect(JSON.stringify(data)).toContain("[{");
  }
});
