import { defineConfig } from "@playwright/test";
import which from "which";

export default defineConfig({
  workers: 1,
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  outputDir: "../test-results",
  // Every wait ends as soon as its condition holds, so long limits cost a fast machine nothing.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 90_000,
    screenshot: "on",
    launchOptions: {
      executablePath: which.sync(process.env.CHROMIUM ?? "chromium"),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
});
