import { Folder } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { ChoiceMenu } from "../ui/ChoiceMenu";
import { change, useView } from "../view/navigation";

export function NamespaceMenu() {
  return (
    <ChoiceMenu
      label="Namespace"
      icon={Folder}
      any="All namespaces"
      value={useView().namespace}
      answer={useAnswer<{ namespaces: string[] }>("query Namespaces { namespaces }")}
      choicesOf={(data) => data.namespaces}
      onChange={(namespace) => change({ namespace })}
    />
  );
}
