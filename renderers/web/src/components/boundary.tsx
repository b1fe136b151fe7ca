// Keeps a failure to draw inside the thing that failed.

import { Component, type ReactNode } from "react";
import { Placeholder } from "./placeholder";

interface Props {
  name: string;
  /** Drawing is tried again when this changes. */
  version: unknown;
  onError?: (error: Error) => void;
  children: ReactNode;
}

export class Boundary extends Component<Props, { hasFailed: boolean; version?: unknown }> {
  state = { hasFailed: false, version: this.props.version };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  static getDerivedStateFromProps({ version }: Props, state: Boundary["state"]) {
    return version === state.version ? null : { hasFailed: false, version };
  }

  componentDidCatch(error: Error) {
    this.props.onError?.(error);
  }

  render() {
    if (!this.state.hasFailed) return this.props.children;
    return <Placeholder name={this.props.name}>could not be drawn.</Placeholder>;
  }
}
