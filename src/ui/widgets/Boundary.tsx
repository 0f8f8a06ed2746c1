import { Component, type ReactNode } from 'react';
import { Failure } from './labels';

/** Keeps a failure to draw inside its pane. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: Error }> {
  override state: { failure?: Error } = {};

  static getDerivedStateFromError(failure: Error): { failure: Error } {
    return { failure };
  }

  override render(): ReactNode {
    const { failure } = this.state;
    return failure ? <Failure message={`This view could not be drawn: ${failure.message}`} /> : this.props.children;
  }
}
