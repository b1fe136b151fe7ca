// Builds the page once before the tests.

import { fileURLToPath } from "node:url";
import { build } from "vite";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const DIST = `${ROOT}renderers/web/dist`;

export default async function buildPage() {
  await build({ root: `${ROOT}renderers/web`, logLevel: "warn" });
}

/** Builds the client that has nothing of ours in it. */
export async function buildStockClient(outDir: string) {
  const options = { outDir, emptyOutDir: true, chunkSizeWarningLimit: 1000 };
  await build({ root: `${ROOT}playwright/stock`, base: "./", logLevel: "warn", build: options });
  return outDir;
}
