import { useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { api, hasCode } from "@/api";
import { boardOf, useProject } from "@/project/current";
import { currentPlace } from "@/shell/navigation";
import { Composer } from "./Composer";
import { Greeting } from "./Greeting";
import { Header } from "./Header";
import { Queue } from "./Queue";
import { showThread, useShownThread } from "./state";
import { Transcript } from "./Transcript";
import { Followed, useFollower } from "./thread";

export default function Panel() {
  const project = useProject();
  const shown = useShownThread(project.id);
  // A new thread is made as soon as the person begins to write, so that its agent is warm when they send.
  const [freshId, setFreshId] = useState("");
  const making = useRef<Promise<string>>(undefined);
  const follower = useFollower(shown || freshId);

  const gone = useStore(follower.store, ({ error }) => hasCode(error, "not-found"));
  useEffect(() => {
    if (gone) showThread(project.id, "");
  }, [gone, project.id]);

  function threadId(): Promise<string> {
    if (shown) return Promise.resolve(shown);
    const { route } = currentPlace();
    const onBoard = route.page === "board" && !route.viewId ? route : undefined;
    const boardId = onBoard || project.boards.length === 1 ? boardOf(project, onBoard?.boardId).id : undefined;
    making.current ??= api.CreateThread({ projectId: project.id, boardId }).then(
      ({ id }) => {
        setFreshId(id);
        return id;
      },
      (error) => {
        making.current = undefined;
        throw error;
      },
    );
    return making.current;
  }

  function onSent(id: string) {
    if (shown) return;
    showThread(project.id, id);
    making.current = undefined;
    setFreshId("");
  }

  return (
    <Followed value={follower}>
      <Header isNew={!shown} />
      {shown ? <Transcript key={shown} /> : <Greeting />}
      <Queue />
      <Composer draftId={shown || `new:${project.id}`} threadId={threadId} onSent={onSent} />
    </Followed>
  );
}
