import { LogOut, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { apiKey, signOut } from "../api/key";
import logo from "../ui/logo.svg";
import { useStore } from "../ui/store";
import { theme, toggleTheme } from "../ui/theme";

export function Brand() {
  return (
    <>
      <img src={logo} alt="" width={26} height={26} />
      <span className="wide-only">Graph Lineage</span>
    </>
  );
}

export function TopBar({ children }: { children: ReactNode }) {
  const dark = useStore(theme) === "dark";
  const hasKey = useStore(apiKey) !== null;
  const themeLabel = `Switch to the ${dark ? "light" : "dark"} theme`;
  return (
    <header className="top-bar">
      {children}
      <button type="button" className="icon-button" aria-label={themeLabel} title={themeLabel} onClick={toggleTheme}>
        {dark ? <Sun /> : <Moon />}
      </button>
      {hasKey && (
        <button
          type="button"
          className="icon-button"
          aria-label="Forget the API key"
          title="Forget the API key"
          onClick={signOut}
        >
          <LogOut />
        </button>
      )}
    </header>
  );
}
