import { exposureRequest, firstWalk, walkRequest } from "../trace/queries";
import type { View } from "../view/view";

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{ ${given.map(([name, item]) => `${name}: ${literal(item)}`).join(", ")} }`;
}

/** The view's own query, with its variables as defaults, so that it runs as pasted. */
export function graphqlOf(view: View): string {
  const { query, variables } = view.exposed ? exposureRequest(view) : walkRequest(view, firstWalk(view));
  return query.replace(/\(([^)]*)\)/, (_, declared: string) => {
    const lines = declared.split(", ").map((declaration) => {
      const value = variables[declaration.slice(1, declaration.indexOf(":"))];
      return `  ${declaration} = ${literal(value)}`;
    });
    return `(\n${lines.join("\n")}\n)`;
  });
}
