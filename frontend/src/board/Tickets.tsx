import { Kanban, ListFilter, Sparkles } from "lucide-react";
import { useCallback, useEffect, useRef, useState } from "react";
import { focusComposer, useFocus } from "@/panel/state";
import { CommandItems } from "@/shell/CommandItems";
import { openSettings, openTicket } from "@/shell/navigation";
import { newTicket } from "@/ticket/create";
import type { Status } from "@/ticket/vocabulary";
import { Button } from "@/ui/Button";
import { MenuPopup } from "@/ui/Menu";
import { Empty, Failed } from "@/ui/States";
import { Carried } from "./Carried";
import { Columns } from "./Columns";
import { followPress } from "./dragging";
import { useBoardKeyboard } from "./keyboard";
import { List } from "./List";
import { SelectionBar } from "./SelectionBar";
import type { OnPress } from "./Stack";
import { isFiltered, type Scope, setFilter } from "./scope";
import { extendSelection, putBack, select, toggleSelected, useSelection } from "./selection";
import { keysBetween } from "./spots";
import { useColumns } from "./useColumns";

/** A scope's tickets in either layout, with selection, moving and their shortcuts. */
export function Tickets({ scope }: { scope: Scope }) {
  const { columns, counts } = useColumns(scope);
  const commands = useBoardKeyboard(scope, columns);
  const [menuAt, setMenuAt] = useState<DOMRect>();

  const selected = useSelection((state) => state.selected);
  const cursor = useSelection((state) => state.cursor);
  const inFocus = columns
    .flatMap(({ tickets }) => tickets)
    .filter(({ key }) => (selected.size > 0 ? selected.has(key) : key === cursor));
  useFocus(inFocus.slice(0, 20).map(({ key, title }) => ({ kind: "ticket", key, title })));

  const filterText = JSON.stringify(scope.filter);
  // An edit must not reach tickets that a new filter hides.
  useEffect(() => {
    select([]);
    putBack();
  }, [filterText]);
  useEffect(
    () => useSelection.setState(({ cursor }) => ({ revealing: !!cursor && document.activeElement === document.body })),
    [],
  );

  const latest = useRef(columns);
  latest.current = columns;
  const onPress = useCallback<OnPress>((key, event) => {
    const { cursor, selected } = useSelection.getState();
    useSelection.setState({ cursor: key, revealing: false });
    if (event.type === "contextmenu") {
      event.preventDefault();
      if (!selected.has(key)) select([]);
      setMenuAt(new DOMRect(event.clientX, event.clientY));
    } else if (event.shiftKey) extendSelection(keysBetween(latest.current, cursor, key));
    else if (event.ctrlKey || event.metaKey || selected.size > 0) toggleSelected(key);
    else openTicket(key);
  }, []);
  const onAdd = (status?: Status) => newTicket({ boardId: scope.board.id, ...(status && { status }) });

  if (counts.error) return <Failed error={counts.error} retry={counts.refetch} />;
  if (counts.data && Object.values(counts.data).every((count) => count === 0)) {
    return isFiltered(scope.filter) ? (
      <Empty
        icon={ListFilter}
        title="No ticket matches"
        actions={<Button onClick={() => setFilter(scope.id, {})}>Clear the filter</Button>}
      />
    ) : (
      <Empty
        icon={Kanban}
        title="No tickets yet"
        actions={
          <>
            <Button variant="primary" onClick={() => onAdd()}>
              Write the first ticket
            </Button>
            <Button icon={Sparkles} onClick={focusComposer}>
              Plan with an agent
            </Button>
            <Button onClick={() => openSettings("exchange")}>Import tickets</Button>
          </>
        }
      >
        Write one yourself, or tell the agent what you want to build and watch the cards appear.
      </Empty>
    );
  }
  const Layout = scope.layout === "list" ? List : Columns;
  return (
    <div
      className="contents"
      onPointerDown={(event) => followPress(event, scope.board.projectId, () => latest.current)}
    >
      <Carried columns={columns} />
      <Layout columns={columns} onPress={onPress} onAdd={onAdd} />
      <SelectionBar commands={commands} />
      {menuAt && (
        <MenuPopup anchor={menuAt} onClose={() => setMenuAt(undefined)}>
          <CommandItems commands={Object.values(commands)} />
        </MenuPopup>
      )}
    </div>
  );
}
