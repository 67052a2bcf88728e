import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useId } from "preact/hooks";
import type { Clash } from "../state/form";
import { Button } from "./Button";

function scrollTo(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

/** The value that someone else has saved, to show under the one that was typed. */
export function ClashNote({ clash }: { clash?: Clash }) {
  if (!clash) return null;
  return (
    <div class="field-clash" role="status" ref={scrollTo}>
      <small>Someone else has saved:</small>
      <p>{clash.stored || <i>Nothing</i>}</p>
      <Button onClick={clash.takeStored}>Use theirs</Button>
    </div>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  clash?: Clash;
  children(control: { id: string; "aria-describedby"?: string }): ComponentChildren;
}

/** A label and a hint, tied to the control that `children` renders. */
export function Field({ label, hint, clash, children }: FieldProps) {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hintId })}
      <ClashNote clash={clash} />
      {hint && <small id={hintId}>{hint}</small>}
    </div>
  );
}

export interface TextFieldProps extends InputHTMLAttributes<HTMLInputElement> {
  label: string;
  hint?: string;
  clash?: Clash;
  value: string;
  onValue(value: string): void;
}

export function TextField({ label, hint, clash, onValue, ...rest }: TextFieldProps) {
  return (
    <Field label={label} hint={hint} clash={clash}>
      {(control) => (
        <input
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          onInput={(event) => onValue(event.currentTarget.value)}
          {...control}
          {...rest}
        />
      )}
    </Field>
  );
}

interface TextAreaFieldProps extends TextareaHTMLAttributes<HTMLTextAreaElement> {
  label: string;
  hint?: string;
  clash?: Clash;
  value: string;
  onValue(value: string): void;
}

export function TextAreaField({ label, hint, clash, onValue, ...rest }: TextAreaFieldProps) {
  return (
    <Field label={label} hint={hint} clash={clash}>
      {(control) => (
        <textarea
          rows={4}
          onInput={(event) => onValue(event.currentTarget.value)}
          {...control}
          {...rest}
        />
      )}
    </Field>
  );
}

interface CheckFieldProps {
  label: ComponentChildren;
  hint?: string;
  checked: boolean;
  disabled?: boolean;
  onValue(checked: boolean): void;
}

export function CheckField({ label, hint, checked, disabled, onValue }: CheckFieldProps) {
  return (
    <label class="check-field">
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={(event) => onValue(event.currentTarget.checked)}
      />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export interface SelectProps {
  label: string;
  value: string | number;
  options: { id: string | number; name: string }[];
  onValue(value: string): void;
}

export function SelectField({ label, clash, ...rest }: SelectProps & { clash?: Clash }) {
  const stored = rest.options.find(({ id }) => String(id) === clash?.stored);
  const named = clash && { ...clash, stored: stored?.name ?? clash.stored };
  return (
    <Field label={label} clash={named}>
      {({ id }) => <SelectControl id={id} {...rest} />}
    </Field>
  );
}

/** For a toolbar, where the options say enough and the label is only read out. */
export function Select({ label, ...rest }: SelectProps) {
  return (
    <div class="field">
      <SelectControl aria-label={label} {...rest} />
    </div>
  );
}

function SelectControl({
  options,
  onValue,
  ...rest
}: Omit<SelectProps, "label"> & { id?: string }) {
  return (
    <select onChange={(event) => onValue(event.currentTarget.value)} {...rest}>
      {options.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}
