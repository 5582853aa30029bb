import { useInfiniteQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { api, type backlog } from "@/api";
import { remember, usePreference } from "@/api/preferences";
import { Button, IconButton } from "@/ui/Button";
import { Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { ago } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { Section } from "@/ui/Page";
import { toastError } from "@/ui/toasts";

export function Comments({ ticket: { id, key, projectId } }: { ticket: backlog.Ticket }) {
  const draftKey = `comment:${key}`;
  const draft = usePreference(draftKey);
  const comments = useInfiniteQuery({
    queryKey: ["comments", id],
    meta: { follows: [`ticket:${key}`] },
    initialPageParam: 0,
    queryFn: ({ pageParam }) => api.Comments(id, pageParam),
    getNextPageParam: (page) => page.earlier || undefined,
  });

  return (
    <Section title="Comments">
      {comments.hasNextPage && <Button onClick={() => comments.fetchNextPage()}>Show earlier comments</Button>}
      {comments.data?.pages
        .toReversed()
        .flatMap((page) => page.comments)
        .map((comment) => (
          <article key={comment.id} className="group box px-3 pt-1.5 pb-2.5">
            <header className="flex items-center gap-2 text-sm">
              <span className="font-medium">{comment.author.name}</span>
              <span className="flex-1 text-muted">{ago(comment.createdAt)}</span>
              <IconButton
                icon={X}
                label="Remove comment"
                className="-mr-1.5 opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
                onClick={() => api.RemoveComment(projectId, key, comment.id).catch(toastError)}
              />
            </header>
            <Markdown text={comment.body} />
          </article>
        ))}
      <Form save={() => api.AddComment(projectId, key, draft).then(() => remember(draftKey, ""))}>
        {(busy) => (
          <>
            <Textarea
              rows={2}
              aria-label="New comment"
              placeholder="Leave a comment"
              value={draft}
              onChange={(event) => remember(draftKey, event.target.value)}
            />
            <Button type="submit" className="self-end" busy={busy} disabled={!draft.trim()}>
              Comment
            </Button>
          </>
        )}
      </Form>
    </Section>
  );
}
