// The published schemas as one Ajv validator for each catalog.

import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const read = (name) =>
  JSON.parse(readFileSync(new URL(`../../../../schemas/${name}`, import.meta.url), "utf8"));

/** Compiles the schema of a server message, for the "basic" or the "rich" catalog. */
export function compile(catalog) {
  const envelope = read("a2ui/server_to_client.json");
  const basic = read("a2ui/catalogs/basic/catalog.json");
  // The envelope refers to whichever catalog is in use as its neighbour "catalog.json".
  const $id = new URL("catalog.json", envelope.$id).href;
  const catalogs =
    catalog === "rich" ? [basic, { ...read("catalogs/rich.json"), $id }] : [{ ...basic, $id }];
  const schemas = [read("a2ui/common_types.json"), ...catalogs];
  return addFormats(new Ajv({ strict: false, schemas })).compile(envelope);
}
