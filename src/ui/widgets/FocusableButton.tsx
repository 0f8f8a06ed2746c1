import type { ButtonHTMLAttributes, ReactNode } from 'react';

/** For a button that its own press can disable. One that is truly disabled would drop the keyboard's focus. */
export function FocusableButton({ disabled, onClick, ...rest }: ButtonHTMLAttributes<HTMLButtonElement>): ReactNode {
  return <button {...rest} aria-disabled={disabled} onClick={disabled ? (event) => event.preventDefault() : onClick} />;
}
