import { checkKey } from "../api/client";
import { keyRequest, saveKey } from "../api/key";
import { Dialog } from "../ui/controls";
import { useStore } from "../ui/store";

/** A key is tried before it is kept, so that a mistyped one does not take the page away. */
async function submit(form: FormData) {
  const key = String(form.get("key")).trim();
  await checkKey(key).then(
    () => saveKey(key, form.has("remember")),
    (error: Error) => keyRequest.set(error.message),
  );
}

export function KeyDialog() {
  const reason = useStore(keyRequest);
  if (!reason) return null;
  return (
    <Dialog title="Enter an API key" onClose={() => keyRequest.set(null)}>
      <form className="stack" action={submit}>
        <p role="alert">{reason}</p>
        <label className="field">
          API key
          <input
            className="input"
            name="key"
            type="password"
            autoComplete="off"
            required
            pattern="\s*[!-~]+\s*"
            title="A key has no spaces or accented letters."
          />
        </label>
        <label className="check">
          <input type="checkbox" name="remember" />
          Keep it after this tab is closed
        </label>
        <p className="muted">
          Whoever runs the server makes one with <code>graph-lineage keys create --scope read</code>. Adding tags takes
          the admin scope.
        </p>
        <button type="submit" className="button primary">
          Continue
        </button>
      </form>
    </Dialog>
  );
}
