import { createContext, use, useEffect, useMemo } from "react";
import { useStore } from "zustand";
import { api } from "@/api";
import { onNews } from "@/api/events";
import { Follower, type Transcript } from "./follower";

export const Followed = createContext<Follower | undefined>(undefined);

/** Follows a thread for as long as it is shown. An empty id is a thread that does not exist yet. */
export function useFollower(threadId: string): Follower {
  const follower = useMemo(() => new Follower(threadId, api.Snapshot), [threadId]);
  useEffect(() => {
    if (!follower.threadId) return;
    void follower.read();
    return onNews(follower.hear);
  }, [follower]);
  return follower;
}

export const useFollowed = () => use(Followed) as Follower;

/** Part of the thread in the panel. Selecting little keeps streaming text from redrawing the rest. */
export const useTranscript = <T>(select: (transcript: Transcript) => T) => useStore(useFollowed().store, select);
