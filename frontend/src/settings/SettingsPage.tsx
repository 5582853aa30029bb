import { Fragment } from "react";
import { replace } from "@/shell/navigation";
import { NavHeading, NavItem } from "@/ui/Nav";
import { Page } from "@/ui/Page";
import { Boundary } from "@/ui/States";
import { panes } from "./panes";

export default function SettingsPage({ pane, engine }: { pane?: string; engine?: string }) {
  const current = panes.find(({ id }) => id === pane) ?? panes[0];
  return (
    <Page title="Settings">
      <div className="flex min-h-0 flex-1">
        <nav aria-label="Settings" className="flex w-44 shrink-0 flex-col gap-px overflow-y-auto border-r px-2">
          {[...new Set(panes.map(({ group }) => group))].map((group) => (
            <Fragment key={group}>
              <NavHeading>{group}</NavHeading>
              {panes
                .filter((one) => one.group === group)
                .map(({ id, title, icon }) => (
                  <NavItem
                    key={id}
                    {...{ title, icon }}
                    current={id === current.id}
                    onClick={() => replace({ page: "settings", pane: id })}
                  />
                ))}
            </Fragment>
          ))}
        </nav>
        <div key={current.id} className="min-w-0 flex-1 overflow-y-auto">
          <div className="mx-auto flex max-w-190 flex-col gap-7 px-8 py-7">
            <Boundary>
              <current.Content engine={engine} />
            </Boundary>
          </div>
        </div>
      </div>
    </Page>
  );
}
