import { createStore } from "../ui/store";

const STORED_AS = "graph-lineage.key";

export const apiKey = createStore(sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS));

/** Why the server wants a key, or null while it does not. */
export const keyRequest = createStore<string | null>(null);

export function saveKey(key: string | null, remember = false) {
  sessionStorage.removeItem(STORED_AS);
  localStorage.removeItem(STORED_AS);
  if (key) (remember ? localStorage : sessionStorage).setItem(STORED_AS, key);
  keyRequest.set(null);
  apiKey.set(key);
}

// Each tab has its own copy of the key, so the others have to be told.
const signOuts = new BroadcastChannel("graph-lineage.sign-out");
signOuts.onmessage = () => apiKey.get() && saveKey(null);

export function signOut() {
  saveKey(null);
  signOuts.postMessage(null);
}
