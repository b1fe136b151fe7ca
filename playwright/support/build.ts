// Builds the page once before the tests.

import { fileURLToPath } from "node:url";
import { build } from "vite";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const DIST = `${ROOT}renderers/web/dist`;

export default async function buildPage() {
  await build({ root: `${ROOT}renderers/web`, logLevel: "warn" });
}
