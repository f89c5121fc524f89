import "@xyflow/react/base.css";
import "./styles/shared.css";
import "./styles/content.css";
import "./styles/pages.css";
import "./styles/history.css";
import "./styles/canvas.css";
import "./styles/trace.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { cache } from "./api/hooks";
import { App } from "./shell/App";

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
