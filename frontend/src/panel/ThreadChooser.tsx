import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Archive } from "lucide-react";
import { useState } from "react";
import { threadsQuery } from "@/api/threads";
import { useProject } from "@/project/current";
import { Chooser } from "@/ui/Chooser";
import { openThread } from "./state";
import { threadOption } from "./threadOption";

export default function ThreadChooser({ close }: { close: () => void }) {
  const projectId = useProject().id;
  const [text, setText] = useState("");
  const [archived, setArchived] = useState(false);
  const threads = useQuery({
    ...threadsQuery({ projectId, archived, search: text.trim() }),
    placeholderData: keepPreviousData,
  });
  const options = (threads.data ?? []).map((thread) =>
    threadOption(thread, () => {
      close();
      openThread(thread);
    }),
  );
  const other = {
    id: "archive",
    title: archived ? "Back to current threads" : "Show the archive",
    lead: <Archive className="text-muted" />,
    choose: () => setArchived(!archived),
  };
  return (
    <Chooser
      title="Threads"
      placeholder="Search what was said in any thread"
      text={text}
      onText={setText}
      groups={[
        { title: text ? "Matches" : archived ? "Archive" : "Recent", options },
        { options: text || threads.isPending ? [] : [other] },
      ]}
      empty={threads.error?.message}
      onClose={close}
    />
  );
}
