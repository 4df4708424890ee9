/** What a user sees and does in a VS Code window. */

import { expect, test as base, type FrameLocator, type Locator, type Page } from "@playwright/test";

import { CodeServer } from "./code-server";

export class Workbench {
  readonly lines: Locator;
  readonly status: Locator;
  readonly insets: Locator;
  readonly panel: FrameLocator;

  constructor(
    readonly page: Page,
    readonly server: CodeServer,
  ) {
    this.lines = page.locator(".editor-instance .view-lines > .view-line");
    this.status = page.locator(".statusbar-item[id='tracelore.tracelore.status']");
    this.insets = page.locator(".review-widget");
    this.panel = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  async open(name: string, text: string, settings: object = {}): Promise<void> {
    this.server.configure(settings);
    const form = { password: this.server.password };
    await this.page.request.post(`${this.server.url}/login`, { form, maxRedirects: 0 });
    await this.page.goto(this.server.windowOn(name, text));
    await this.status.waitFor();
  }

  /** The line that starts so, hints included. */
  line(start: string): Locator {
    const literal = start.replace(/[^\w\s]/g, "\\$&").replaceAll(" ", "\\s");
    return this.lines.filter({ hasText: new RegExp(`^\\s*${literal}`) });
  }

  lens(title: string): Locator {
    return this.page.locator(".codelens-decoration").getByText(title, { exact: true });
  }

  /** A click can miss while lenses and insets move the lines, so it is checked and repeated. */
  async moveTo(start: string): Promise<void> {
    const line = this.line(start);
    const current = this.page.locator(".margin-view-overlays .active-line-number").first();
    await expect(async () => {
      await line.click({ position: { x: 1, y: 8 } });
      const [wanted, reached] = await Promise.all([line.boundingBox(), current.boundingBox()]);
      expect(reached?.y).toBeCloseTo(wanted?.y ?? NaN, 0);
    }).toPass({ timeout: 30_000 });
  }

  async typeAbove(start: string, text: string): Promise<void> {
    await this.moveTo(start);
    await this.page.keyboard.press("Control+Shift+Enter");
    await this.page.keyboard.type(text);
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${command}`);
    await this.page.locator(".quick-input-list-entry", { hasText: command }).first().click();
  }
}

export const test = base.extend<{ vscode: Workbench }, { server: CodeServer }>({
  server: [
    async ({}, use) => {
      const server = new CodeServer();
      try {
        await server.start();
        await use(server);
      } finally {
        await server.stop();
      }
    },
    { scope: "worker", timeout: 300_000 },
  ],
  vscode: ({ page, server }, use) => use(new Workbench(page, server)),
});
