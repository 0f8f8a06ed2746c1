import { Component, type ReactNode } from 'react';

/** Keeps a failure to draw inside its pane. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: Error }> {
  override state: { failure?: Error } = {};

  static getDerivedStateFromError(failure: Error): { failure: Error } {
    return { failure };
  }

  override render(): ReactNode {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    return (
      <p className="note error" role="alert">
        This view could not be drawn: {failure.message}
      </p>
    );
  }
}
