import "graphiql/style.css";
import "../styles/shared.css";
import "../styles/graphiql.css";
import { GraphiQL, type GraphiQLProps } from "graphiql";
import { ArrowLeft } from "lucide-react";
import { createRoot } from "react-dom/client";
import { post } from "../api/client";
import { apiKey } from "../api/key";
import { KeyDialog } from "../shell/KeyDialog";
import { Brand, TopBar } from "../shell/TopBar";
import { useStore } from "../ui/store";
import { theme } from "../ui/theme";
import { keepAccessible } from "./accessibility";
import { EXAMPLES } from "./examples";

const TABS = EXAMPLES.map((query) => ({ query }));

// Just after a change of tab, GraphiQL still sends the name of the other tab's operation.
function withOwnName(body: { query: string; operationName?: string | null }) {
  return body.operationName && !body.query.includes(body.operationName) ? { ...body, operationName: null } : body;
}

// GraphiQL prints a thrown error with its stack, so a failure is given to it as an answer.
const fetcher = ((body: { query: string }) =>
  post(withOwnName(body)).catch(({ message }: Error) => ({ errors: [{ message }] }))) as GraphiQLProps["fetcher"];

function Page() {
  return (
    <>
      <TopBar>
        <a href="./" className="brand">
          <Brand />
        </a>
        <h1>GraphiQL</h1>
        <a href="./" className="button quiet">
          <ArrowLeft />
          Explorer
        </a>
      </TopBar>
      <main>
        {/* A new key starts it afresh, which fetches the schema again. */}
        <GraphiQL
          key={useStore(apiKey)}
          fetcher={fetcher}
          defaultTabs={TABS}
          forcedTheme={useStore(theme)}
          isHeadersEditorEnabled={false}
          defaultEditorToolsVisibility={false}
        />
      </main>
      <KeyDialog />
    </>
  );
}

const root = document.getElementById("root") as HTMLElement;
keepAccessible(root);
createRoot(root).render(<Page />);
