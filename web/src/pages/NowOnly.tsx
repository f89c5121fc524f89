import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import { Remark } from "../ui/states";
import { useView } from "../view/navigation";
import { instant } from "../view/time";

/** While a past time is set, says that the server keeps no history of a part of the page. */
export function NowOnly({ children }: { children: ReactNode }) {
  if (!instant(useView())) return null;
  return (
    <Remark tone="info" icon={Clock}>
      {children}
    </Remark>
  );
}
