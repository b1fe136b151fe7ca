// The identifiers that the wire fixes.

const EXTENSIONS = "https://madarauchiha-314.github.io/tiny-harness/a2a/ext";
const NAMESPACE = "io.github.madarauchiha-314.tiny-harness";

export const TASK_KEY = `${NAMESPACE}/task`;
export const STATUS_KEY = `${NAMESPACE}/status`;
export const ACTIVITY = "urn:tiny-harness:activity:v1";
export const COMMANDS = `${EXTENSIONS}/commands/v1`;
export const STATUS = `${EXTENSIONS}/status/v1`;

export const A2UI = "application/a2ui+json";
export const A2UI_ALIAS = "application/json+a2ui";
export const CONTROL = "application/vnd.tiny-harness.event+json";

export const BASIC_CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
export const BASIC_CATALOG_ALIASES = [
  "https://a2ui.org/specification/v0_9_1/catalogs/basic/catalog.json",
  "https://a2ui.org/specification/v0_9/basic_catalog.json",
];
export const RICH_CATALOG = "urn:tiny-harness:catalog:rich:v1";

/** Starts the name of a component or function that the page adds to a catalog for its own use. */
export const OWN_PREFIX = "tiny-harness:";

/** A server that declares `ACTIVITY` lets only its confirmations have ids that start so. */
export const CONFIRMATION_PREFIX = "harness";
