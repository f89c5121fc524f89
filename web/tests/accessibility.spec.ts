import { expect, expectAccessible, idle, test } from "./support/fixtures";
import { TOUR } from "./support/views";

test.describe.configure({ mode: "parallel" });
test.use({ viewport: { width: 1280, height: 720 } });

for (const [name, address, step] of TOUR) {
  test(`${name} passes axe in both themes, and fits a small laptop and a phone`, async ({ page }) => {
    await page.goto(address);
    await idle(page);
    await step?.(page);
    await idle(page);
    await expectAccessible(page);
    const tooWide = (element: Element) => element.scrollWidth > element.clientWidth;
    expect(await page.locator("main").evaluate(tooWide)).toBe(false);
    await page.setViewportSize({ width: 390, height: 780 });
    await expect
      .poll(() => page.locator("html, main").evaluateAll((all) => all.map((each) => each.scrollWidth)))
      .toEqual([390, 390]);
  });
}
