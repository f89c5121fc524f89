/** Mends what GraphiQL's markup gets wrong for screen readers and keyboards, for which it has no settings. */
function fixMarkup(root: Element) {
  for (const input of root.querySelectorAll(".CodeMirror textarea:not([aria-label])")) {
    input.ariaLabel = input.closest("[aria-label]")?.ariaLabel ?? "Editor";
  }
  for (const scroller of root.querySelectorAll<HTMLElement>('.CodeMirror-scroll[tabindex="-1"]')) scroller.tabIndex = 0;
  // Each tab holds buttons, which the tab role would hide. They become a plain list with a current item.
  for (const element of root.querySelectorAll('[role="tablist"], [role="tab"]')) element.removeAttribute("role");
  for (const tab of root.querySelectorAll(".graphiql-tab[aria-selected]")) {
    tab.ariaCurrent = tab.ariaSelected;
    tab.removeAttribute("aria-selected");
  }
}

export function keepAccessible(root: Element) {
  const changes = { subtree: true, childList: true, attributeFilter: ["aria-selected"] };
  new MutationObserver(() => fixMarkup(root)).observe(root, changes);
}
