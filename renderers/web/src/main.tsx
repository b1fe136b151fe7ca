// Starts the page.

import { App } from "./app/app";
import { nameTask, route } from "./app/route";
import { mount } from "./mount";
import "./styles.css";

async function chooseFetch(): Promise<typeof fetch> {
  if (route.value.fixture !== "controls") return window.fetch.bind(window);
  const { startFixture, FIRST_TASK } = await import("./fixture/harness");
  if (!route.value.task) nameTask(FIRST_TASK);
  return startFixture();
}

void chooseFetch().then((fetch) => mount(<App fetch={fetch} />));
