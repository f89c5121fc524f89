import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { SubmitEvent } from "react";
import { request } from "../api/client";
import { cache } from "../api/hooks";
import type { Tag } from "../api/types";
import { Section } from "../ui/layout";
import { Badge, tagText } from "../ui/marks";
import { change, Link, traceOfField, useView } from "../view/navigation";
import { instant, NOW } from "../view/time";

const ANNOTATE = `mutation Annotate($field: FieldRef!, $addTags: [String!], $removeTags: [String!], $properties: JSON) {
  annotateField(field: $field, addTags: $addTags, removeTags: $removeTags, properties: $properties) { id }
}`;

/** Only a tag that a person added can be removed. A producer may give the same source, but it also gives a value. */
function isRemovable({ source, value, inheritedFrom }: Tag): boolean {
  return source === "USER" && value === null && !inheritedFrom;
}

interface Note {
  addTags?: string[];
  removeTags?: string[];
  properties?: Record<string, string | null>;
}

function SavedForNow() {
  return (
    <p role="status" className="notice" data-tone="info">
      <span>Saved. It holds from now on, and this list is of the time on screen.</span>
      <button type="button" className="link" onClick={() => change(NOW)}>
        Show now
      </button>
    </p>
  );
}

function useAnnotate(field: object) {
  const isPast = instant(useView()) !== undefined;
  const { mutate, error, isPending, isSuccess } = useMutation({
    mutationFn: (note: Note) => request(ANNOTATE, { field, ...note }),
    onSuccess: () =>
      cache.invalidateQueries({ predicate: ({ queryKey }) => !["trace", "health"].includes(String(queryKey[0])) }),
  });
  /** What was typed stays in the form until the server has taken it. */
  function submitting(noteOf: (read: (name: string) => string) => Note) {
    return (event: SubmitEvent<HTMLFormElement>) => {
      event.preventDefault();
      const form = event.currentTarget;
      const note = noteOf((name) => String(new FormData(form).get(name)).trim());
      mutate(note, { onSuccess: () => form.reset() });
    };
  }
  const outcome = error ? (
    <p role="alert" className="notice" data-tone="bad">
      {error.message}
    </p>
  ) : (
    isSuccess && isPast && <SavedForNow />
  );
  return { mutate, submitting, outcome, isPending };
}

function Remove({ what, onClick }: { what: string; onClick(): void }) {
  return (
    <button type="button" className="icon-button small" aria-label={`Remove ${what}`} onClick={onClick}>
      <X />
    </button>
  );
}

function TextInput({ name, label }: { name: string; label: string }) {
  return <input className="input" name={name} aria-label={label} placeholder={label} required pattern=".*\S.*" />;
}

export function TagEditor({ field, tags }: { field: object; tags: Tag[] }) {
  const { mutate, submitting, outcome, isPending } = useAnnotate(field);
  return (
    <Section title="Tags">
      <ul className="list">
        {tags.map((tag) => (
          <li key={JSON.stringify(tag)}>
            <Badge tone="accent">{tagText(tag)}</Badge>
            <span className="spacer" />
            {tag.inheritedFrom && (
              <small>
                from{" "}
                <Link
                  to={traceOfField(tag.inheritedFrom)}
                >{`${tag.inheritedFrom.dataset.name}.${tag.inheritedFrom.name}`}</Link>
              </small>
            )}
            {isRemovable(tag) && (
              <Remove what={`the tag ${tag.key}`} onClick={() => mutate({ removeTags: [tag.key] })} />
            )}
          </li>
        ))}
      </ul>
      <form className="inline-form" onSubmit={submitting((read) => ({ addTags: [read("tag")] }))}>
        <TextInput name="tag" label="New tag" />
        <button type="submit" className="button" disabled={isPending}>
          Add tag
        </button>
      </form>
      {outcome}
    </Section>
  );
}

export function PropertyEditor({ field, properties }: { field: object; properties: Record<string, unknown> }) {
  const { mutate, submitting, outcome, isPending } = useAnnotate(field);
  return (
    <Section title="Properties">
      <ul className="list">
        {Object.entries(properties).map(([name, value]) => (
          <li key={name}>
            <span className="muted">{name}</span>
            <span className="spacer" />
            <span>{typeof value === "string" ? value : JSON.stringify(value)}</span>
            <Remove what={`the property ${name}`} onClick={() => mutate({ properties: { [name]: null } })} />
          </li>
        ))}
      </ul>
      <form className="inline-form" onSubmit={submitting((read) => ({ properties: { [read("key")]: read("value") } }))}>
        <TextInput name="key" label="Property" />
        <TextInput name="value" label="Value" />
        <button type="submit" className="button" disabled={isPending}>
          Set
        </button>
      </form>
      {outcome}
    </Section>
  );
}
