import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useId } from "preact/hooks";

interface FieldProps {
  label: string;
  hint?: string;
  children(control: { id: string; "aria-describedby"?: string }): ComponentChildren;
}

/** A label and a hint, tied to the control that `children` renders. */
export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  const hintId = hint && `${id}-hint`;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hintId })}
      {hint && <small id={hintId}>{hint}</small>}
    </div>
  );
}

export interface TextFieldProps extends InputHTMLAttributes<HTMLInputElement> {
  label: string;
  hint?: string;
  value: string;
  onValue(value: string): void;
}

export function TextField({ label, hint, onValue, ...rest }: TextFieldProps) {
  return (
    <Field label={label} hint={hint}>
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
  value: string;
  onValue(value: string): void;
}

export function TextAreaField({ label, hint, onValue, ...rest }: TextAreaFieldProps) {
  return (
    <Field label={label} hint={hint}>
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
  onValue(checked: boolean): void;
}

export function CheckField({ label, hint, checked, onValue }: CheckFieldProps) {
  return (
    <label class="check-field">
      <input
        type="checkbox"
        checked={checked}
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

export function SelectField({ label, ...rest }: SelectProps) {
  return <Field label={label}>{({ id }) => <SelectControl id={id} {...rest} />}</Field>;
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
