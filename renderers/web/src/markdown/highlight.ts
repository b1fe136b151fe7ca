// Syntax colouring. It is loaded only once there is code to colour.

import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import { createElement, Fragment, type ReactNode } from "react";

const lowlight = createLowlight(common);

export function highlight(code: string, language: string): ReactNode {
  if (!lowlight.registered(language)) return code;
  return createElement(Fragment, null, ...lowlight.highlight(language, code).children.map(draw));
}

function draw(node: RootContent): ReactNode {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  const className = [node.properties.className].flat().join(" ");
  return createElement("span", { className }, ...node.children.map(draw));
}
