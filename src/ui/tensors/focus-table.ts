export function focusTensorTable(): void {
  document.querySelector<HTMLElement>('[role=grid][aria-label=Tensors]')?.focus();
}
