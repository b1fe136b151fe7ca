// Starts the page.

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/app";
import { nameTask, route } from "./app/route";
import "./styles.css";

async function chooseFetch(): Promise<typeof fetch> {
  if (route.value.fixture !== "controls") return window.fetch.bind(window);
  const { startFixture, FIRST_TASK } = await import("./fixture/harness");
  if (!route.value.task) nameTask(FIRST_TASK);
  return startFixture();
}

void chooseFetch().then((fetch) => {
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>
      <App fetch={fetch} />
    </StrictMode>,
  );
});
