import { execFileSync } from "node:child_process";
import { executeQuery, expect, expectAccessible, idle, row, tableRows, test, url } from "./support/fixtures";

test("a new server shows how to send the first event, and asks for a key once it has one", async ({
  page,
  context,
  emptyServer,
}) => {
  await page.goto(emptyServer.url);
  const command = await page.getByRole("figure", { name: "first event" }).innerText();
  await expectAccessible(page);
  execFileSync("sh", ["-c", command], { stdio: "pipe" });
  await page.getByRole("combobox").fill("total");
  await page.getByRole("option").click();
  await expect(row(page, "orders", "amount")).toBeVisible();

  const [reader, admin] = ["read", "admin"].map((scope) => emptyServer.run("keys", "create", "--scope", scope));
  const dialog = page.getByRole("dialog", { name: "Enter an API key" });
  async function enter(key = "") {
    await dialog.getByLabel("API key").fill(key);
    await page.keyboard.press("Enter");
  }
  await page.reload();
  await expect(dialog).toContainText("needs an API key");
  await expectAccessible(page);
  await enter("wrong");
  await expect(dialog).toContainText("did not accept");
  await enter(reader);
  await row(page, "revenue", "total").click();

  await page.getByLabel("New tag").fill("checked");
  await page.getByRole("button", { name: "Add tag" }).click();
  await expect(dialog).toContainText("not allowed");
  await enter("mistyped");
  await expect(dialog).toContainText("did not accept");
  await enter(admin);
  await expect(dialog).toBeHidden();
  await idle(page);
  await expect(page.getByLabel("New tag")).toHaveValue("checked");
  await page.getByRole("button", { name: "Add tag" }).click();
  await expect(page.getByRole("button", { name: "Remove the tag checked" })).toBeVisible();

  const second = await context.newPage();
  await second.goto(`${emptyServer.url}/graphiql`);
  await second.getByRole("dialog").getByRole("button", { name: "Close" }).click();
  await executeQuery(second);
  const result = second.getByRole("region", { name: "Result Window" });
  await expect(result).toContainText("needs an API key");
  await expect(result).not.toContainText("stack");
  await second.goto(url({ page: "datasets" }, emptyServer.url));
  await second.getByLabel("API key", { exact: true }).fill(reader ?? "");
  await second.keyboard.press("Enter");
  await expect(tableRows(second, "Datasets")).toHaveCount(2);

  await page.getByRole("button", { name: "Forget the API key" }).click();
  for (const tab of [page, second]) {
    await expect(tab.getByRole("dialog", { name: "Enter an API key" })).toBeVisible();
    await expect(tab.locator(".card, tbody tr")).toHaveCount(0);
  }
});
