// What a view may know about the card and the task around it.

import { createContext } from "react";

/** While true, a component that a card names may still be on its way. */
export const AgentIsWorking = createContext(false);

export interface Pressing {
  /** The task is over, so no event can be sent. */
  readonly isClosed: boolean;
  /** The control whose event is on its way to the server. */
  readonly pending?: string;
  readonly onPress: (control: string) => void;
}

export const Pressing = createContext<Pressing>({ isClosed: false, onPress: () => {} });

/** Given to a Modal's trigger, which opens the dialog whatever else it does. */
export const OpenDialog = createContext<(() => void) | undefined>(undefined);

/** True in a confirmation, where no part of a value may be scrolled out of sight. */
export const ShowsWholeValues = createContext(false);
