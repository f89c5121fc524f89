import { UserRound } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { Menu, MenuItem } from "../ui/controls";
import { Filtered } from "../ui/layout";
import { Badge } from "../ui/marks";
import { Loaded } from "../ui/states";
import { change, useView } from "./navigation";
import { instant } from "./time";

const ROLES = "query Roles($at: DateTime) { roles(at: $at, revoked: true) { name revoked } }";

export interface Role {
  name: string;
  revoked: boolean;
}

/** Every role that a grant had named by the time on screen. A revoked one still has its runs and its history. */
export function useRoles() {
  return useAnswer<{ roles: Role[] }>(ROLES, { at: instant(useView()) });
}

interface RoleProps {
  /** Whether roles can be combined, as for someone who holds them all. */
  several?: boolean;
}

function RoleList({ several, close }: RoleProps & { close(): void }) {
  const view = useView();
  const answer = useRoles();
  function choose(role: string[]) {
    change({ role });
    if (!several || !role.length) close();
  }
  function toggle(name: string) {
    if (!several) return choose([name]);
    choose(view.role.includes(name) ? view.role.filter((role) => role !== name) : [...view.role, name]);
  }
  return (
    <>
      <MenuItem chosen={!view.role.length} onClick={() => choose([])}>
        {several ? "No role" : "All roles"}
      </MenuItem>
      <Loaded answer={answer}>
        {({ roles }) => (
          <Filtered items={roles} noun="roles" textOf={(role) => role.name}>
            {(found) => (
              <>
                {found.map(({ name, revoked }) => (
                  <MenuItem key={name} chosen={view.role.includes(name)} onClick={() => toggle(name)}>
                    {name} {revoked && <Badge>revoked</Badge>}
                  </MenuItem>
                ))}
                {!roles.length && <p className="menu-note">No grant had named a role by this time.</p>}
                {several && roles.length > 1 && (
                  <p className="menu-note">Pick several for someone who holds them all.</p>
                )}
              </>
            )}
          </Filtered>
        )}
      </Loaded>
    </>
  );
}

export function RoleMenu({ several }: RoleProps) {
  // A page that takes one role uses the first that a link gives.
  const role = useView().role.slice(0, several ? undefined : 1);
  const face = (
    <>
      <UserRound />
      <span className="clipped">{role.join(" + ") || (several ? "View as role" : "All roles")}</span>
    </>
  );
  return (
    <Menu label="Role" face={face} active={role.length > 0}>
      {(close) => <RoleList several={several} close={close} />}
    </Menu>
  );
}
